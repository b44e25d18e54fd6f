// Package modeltest feeds captures to a model, for the tests of the model
// and of its sinks.
package modeltest

import (
	"errors"
	"io"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/event"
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
	tracker.Finish(source.Stats().End, batch)
	return batch
}

// Run passes a source through a model, into the sink that newSink makes for it.
func Run[S event.Sink](tb testing.TB, source capture.Source, options model.Options, newSink func(event.Catalog) S) (sink S) {
	tb.Helper()
	m, err := model.New(options, func(catalog event.Catalog, _ event.Clock) event.Sink {
		sink = newSink(catalog)
		return sink
	})
	if err != nil {
		tb.Fatal(err)
	}
	m.Consume(Messages(tb, source))
	m.Finish()
	return sink
}
