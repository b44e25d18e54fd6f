// Package modeltest feeds captures to an engine, for the tests of the engine
// and of its sinks.
package modeltest

import (
	"errors"
	"io"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Sample opens one of the captures in pcaps/.
func Sample(tb testing.TB, name string) capture.Source {
	tb.Helper()
	source, err := capture.Open([]string{sample.Path(tb, name)}, nil, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return source
}

// Messages reads a whole source into one batch, and closes it.
func Messages(tb testing.TB, source capture.Source) *exchange.Batch {
	tb.Helper()
	tracker, batch := exchange.NewTracker(), new(exchange.Batch)
	var packet capture.Packet
	err := source.Next(&packet)
	for ; err == nil; err = source.Next(&packet) {
		tracker.Packet(&packet, batch)
	}
	if !errors.Is(err, io.EOF) {
		tb.Fatal(err)
	}
	if err := source.Close(); err != nil {
		tb.Fatal(err)
	}
	tracker.Finish(batch)
	return batch
}

// Run passes a source through an engine, into the sink that newSink makes for it.
func Run[S model.Sink](tb testing.TB, source capture.Source, options model.Options, newSink func(*model.Engine) S) S {
	tb.Helper()
	// The engine needs its sink, and the sink its engine.
	var late struct{ model.Sink }
	engine := model.New(options, &late)
	sink := newSink(engine)
	late.Sink = sink
	engine.Consume(Messages(tb, source))
	engine.Finish()
	return sink
}
