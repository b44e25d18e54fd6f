package demo_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture/demo"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestDemosAreTheSamples(t *testing.T) {
	for short, name := range map[string]string{"untar": "untar-sync", "du": "du-all"} {
		want, err := os.ReadFile(sample.Path(t, name))
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := demo.Capture(short); !ok || !bytes.Equal(got, want) {
			t.Errorf("the demo %s is not pcaps/%s.pcap.zst: copy that here", short, name)
		}
	}
	if _, ok := demo.Capture("healthy"); ok {
		t.Error("a capture that is no demo is embedded")
	}
}
