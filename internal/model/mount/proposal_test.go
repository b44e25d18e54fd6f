package mount

import (
	"slices"
	"strings"
	"testing"
)

func TestProposeRejects(t *testing.T) {
	for change, want := range map[string]string{
		"":                                 "no option",
		"actimo=60":                        "unknown",
		"cto,nocto":                        "contradicts",
		"noac,ac":                          "contradicts",
		"noac,actimeo=60":                  "contradicts",
		"acdirmax=60,noac":                 "contradicts",
		"acregmin=5,actimeo=60":            "contradicts",
		"actimeo=5,actimeo=6":              "contradicts",
		"lookupcache=all,lookupcache=none": "contradicts",
		"wsize=4096,wsize=8192":            "contradicts",
		"sync,async":                       "contradicts",
		"acregmin=61":                      "above acregmax=60",
		"acdirmax=10":                      "above acdirmax=10",
	} {
		_, err := Default().Propose(change)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), Modelled) {
			t.Errorf("%q gives %v; want %q and the valid options", change, err, want)
		}
	}
}

func TestProposeAccepts(t *testing.T) {
	for _, c := range []struct {
		base, change, want string
		loosened           Group
		shortened          int
		notModelled        []string
	}{
		{"nocto", "actimeo=10,actimeo=10", "actimeo=10,nocto", Timeouts, 3, nil},
		{"", "actimeo=60,acregmin=3,nocto", "acregmin=3,acregmax=60,acdirmin=60,acdirmax=60,nocto", Timeouts | CloseToOpen, 0, nil},
		{"", "noac,actimeo=0", "actimeo=0,cto,sync", 0, 4, nil},
		{"noac", "acregmin=5,ac", "acregmin=5,acregmax=60,acdirmin=30,acdirmax=60,cto", Timeouts, 0, nil},
		{"noac", "actimeo=1", "actimeo=1,cto,sync", Timeouts, 0, nil},
		{"noac", "acregmin=5", "acregmin=5,acregmax=60,acdirmin=30,acdirmax=60,cto,sync", Timeouts, 0, nil},
		{"noac", "nocto", "actimeo=0,nocto,sync", CloseToOpen, 0, nil},
		{"actimeo=0", "ac", "actimeo=0,cto", 0, 0, nil},
		{"actimeo=5,lookupcache=none", "lookupcache=pos,lookupcache=positive", "actimeo=5,cto,lookupcache=positive", Lookups, 0, nil},
		{"actimeo=5", "sync,wsize=4096", "actimeo=5,cto", 0, 0, []string{"sync", "wsize=4096"}},
	} {
		p, err := Default().MustWith(c.base).Propose(c.change)
		if err != nil || p.To.String() != c.want || p.Loosened() != c.loosened ||
			strings.Count(p.Tightened().Timeouts, " from ") != c.shortened || !slices.Equal(p.NotModelled, c.notModelled) {
			t.Errorf("%+v: got %+v, %v", c, p, err)
		}
	}
}

func TestAnUnchangedProposalStatesNothing(t *testing.T) {
	from := Default().MustWith("actimeo=5,nocto")
	if p := from.Unchanged(); p.From.Stated == 0 || p.To.Stated != 0 || p.To.String() != from.String() || p.Loosened() != 0 {
		t.Errorf("got %+v", p)
	}
}

func TestTheKernelsZerosAreTheWorkOfNoAC(t *testing.T) {
	p, err := parsed(t, kernelB).Mounts[0].Options.Propose("ac")
	if err != nil || p.To.String() != Default().String() || p.ReplacesNoAC {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestAChangeMustSuitSomeMount(t *testing.T) {
	for text, suits := range map[string]bool{"": false, "actimeo=600": true, "a:/x /x nfs actimeo=600\na:/y /y nfs rw": true, "a:/x /x nfs rw\na:/y /y nfs ro": false} {
		table := parsed(t, text)
		if err := table.Check("acregmin=100"); (err == nil) != suits {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
