// Package metrics serves the totals of a running analysis to Prometheus.
//
// The analysis goroutine counts in plain tables of its own, and publishes a copy
// now and then. Scrapes read only the copy, so neither side waits for the other.
package metrics

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/net/netutil"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	publishInterval = 250 * time.Millisecond

	maxConnections = 64
	maxScrapes     = 4
	maxHeaderBytes = 16 << 10
	readTimeout    = 10 * time.Second
	writeTimeout   = 30 * time.Second
	idleTimeout    = 2 * time.Minute
)

// Server serves /metrics for one analysis.
type Server struct {
	address   string
	http      *http.Server
	served    chan error
	collector collector

	// Only the analysis goroutine uses these.
	counter   *counter
	published time.Time
}

// Listen binds address, which is HOST:PORT or :PORT, and starts to serve.
func Listen(address string) (*Server, error) {
	listener, err := bind(address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics on %q: %w", address, err)
	}
	s := &Server{address: listener.Addr().String(), served: make(chan error, 1)}
	s.collector.latest.Store(new(snapshot))

	registry := prometheus.NewRegistry()
	registry.MustRegister(&s.collector, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	mux.Handle("GET /{$}", http.RedirectHandler("/metrics", http.StatusFound))
	s.http = &http.Server{
		Handler:        mux,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       log.New(io.Discard, "", 0), // It would write over the live screen.
	}
	go func() { s.served <- s.http.Serve(netutil.LimitListener(listener, maxConnections)) }()
	return s, nil
}

func bind(address string) (net.Listener, error) {
	_, port, splitErr := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); splitErr != nil || err != nil {
		return nil, errors.New("give HOST:PORT with a port up to 65535, such as 127.0.0.1:9549 or [::1]:9549, or :9549 for every address")
	}
	listener, err := net.Listen("tcp", address)
	if op := (*net.OpError)(nil); errors.As(err, &op) {
		return nil, op.Err // The caller names the address already.
	}
	return listener, err
}

// Addr is the address that was bound, with the port chosen if it was given as 0.
func (s *Server) Addr() string { return s.address }

// Observer returns the sink that counts the events.
func (s *Server) Observer(catalog event.Catalog, _ event.Clock) event.Sink {
	s.counter = newCounter(catalog.Host)
	return s.counter
}

// Update shows the totals so far to scrapes. Call it after every batch, on the
// goroutine that feeds the sink; most calls return at once.
func (s *Server) Update(m *analyze.Moment) {
	if now := time.Now(); now.Sub(s.published) >= publishInterval {
		s.published = now
		s.collector.latest.Store(s.counter.snapshot(m.Reading, m.Outages))
	}
}

// Close stops serving. It reports an error that ended the serving earlier.
func (s *Server) Close() error {
	closeErr := s.http.Close()
	err, first := <-s.served
	if !first {
		return nil
	}
	close(s.served)
	if errors.Is(err, http.ErrServerClosed) {
		return closeErr
	}
	return fmt.Errorf("serving metrics on %s: %w", s.address, err)
}
