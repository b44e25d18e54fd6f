package mount

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const defaults = "acregmin=3,acregmax=60,acdirmin=30,acdirmax=60,"
	for text, want := range map[string]string{
		"":                         defaults + "cto",
		"rw, vers=3, nolock,nocto": defaults + "nocto",
		"noac":                     "actimeo=0,cto,sync",
		"actimeo=9,acregmin=1":     "acregmin=1,acregmax=9,acdirmin=9,acdirmax=9,cto",
		"srv:/e /mnt nfs rw,future,lookupcache=pos,addr=192.0.2.1 0 0": defaults + "cto,lookupcache=positive",
		"srv:/e on /mnt type nfs4 (rw,actimeo=5)":                      "actimeo=5,cto",
	} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("%q gives %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseNamesWhatIsValid(t *testing.T) {
	for text, want := range map[string]string{
		"actimo=60":       Modelled,
		"actimeo=1m":      "whole seconds",
		"actimeo":         "whole seconds",
		"lookupcache=yes": "all, positive or none",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
