package mount

import (
	"strings"
	"testing"
)

func parsed(tb testing.TB, text string) Table {
	tb.Helper()
	table, err := Parse(text)
	if err != nil {
		tb.Fatalf("%q: %v", text, err)
	}
	return table
}

const defaultTimeouts = "acregmin=3,acregmax=60,acdirmin=30,acdirmax=60,"

func TestOptionsFollowTheKernelsPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  defaultTimeouts + "cto",
		"rw, vers=3, nolock,nocto":          defaultTimeouts + "nocto",
		"nocto\r\nlookupcache=pos\r\n":      defaultTimeouts + "nocto,lookupcache=positive",
		"(rw,nocto)":                        defaultTimeouts + "nocto",
		"nocto,cto,sync,async":              defaultTimeouts + "cto",
		"noac":                              "actimeo=0,cto,sync",
		"noac,actimeo=60":                   "actimeo=0,cto,sync",
		"noac,async":                        "actimeo=0,cto,sync",
		"ac,noac":                           "actimeo=0,cto,sync",
		"actimeo=0,ac":                      "actimeo=0,cto",
		"noac,ac":                           defaultTimeouts + "cto",
		"sync,actimeo=5,noac,ac":            "actimeo=5,cto,sync",
		"acregmin=1,actimeo=9":              "actimeo=9,cto",
		"actimeo=9,acregmin=1":              "acregmin=1,acregmax=9,acdirmin=9,acdirmax=9,cto",
		"actimeo=010":                       "actimeo=8,cto",
		"actimeo=0x10":                      "actimeo=16,cto",
		`context="a,noac,b c",actimeo=5`:    "actimeo=5,cto",
		`context="a,actimeo=5`:              "actimeo=5,cto",
		"noextend,X-mount.mkdir,future=1,,": defaultTimeouts + "cto",
	} {
		table := parsed(t, text)
		if got := NewSettings(table).At(0).String(); got != want || table.Misspelt != nil || table.Unread != nil {
			t.Errorf("%q gives %s and %+v; want %s", text, got, table, want)
		}
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"actimeo=1m":                              "whole seconds",
		"actimeo=1_0":                             "whole seconds",
		"actimeo":                                 "whole seconds",
		"lookupcache=yes":                         "all, positive or none",
		"nfsd /proc/fs/nfsd nfsd rw 0 0":          "no NFS mount",
		"# a:/x /x nfs noac":                      "no NFS mount",
		"a:/x /x nfs rw\nb:/ /y nfs ac,actimeo=":  "line 2: mount option",
		"a:/x /x nfs rw 0 0 b:/y /y nfs noac 0 0": "line 1 has several mounts",
		"/x from a:/x":                            `line 1 names the mount "a:/x", but its options do not follow`,
		"/x from a:/x\n/y from a:/y\n Flags: rw":  `line 1 names the mount "a:/x"`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestANearMissGetsAWarning(t *testing.T) {
	for option, want := range map[string]string{
		"actimo=60": "actimeo", "actimeout=60": "actimeo", "acitmeo=1": "actimeo", "actimeo60": "actimeo", "actimeo:60": "actimeo",
		"NOAC": "noac", "noca": "noac", "no-ac": "noac", "no_cto": "nocto", "ncoto": "nocto", "CTO": "cto", "noac;hard": "noac",
		"acregmn=1": "acregmin", "acdirmaxx=1": "acdirmax", "lookup_cache=none": "lookupcache", "lookupcahce=none": "lookupcache",
		"snyc": "sync", "noac=1": "noac",
	} {
		table := parsed(t, "a:/x /x nfs rw,"+option+",addr=192.0.2.1\na:/y /y nfs "+option)
		if len(table.Misspelt) != 1 || !strings.HasSuffix(table.Misspelt[0], "mean "+want+"?") || table.Mounts[0].Options != Default() {
			t.Errorf("%s gives %+v, want %s", option, table, want)
		}
	}
}

func TestOtherOptionsGetNoWarning(t *testing.T) {
	options := strings.Fields("NOACL x-noac X-mount.mkdir=0700 x-systemd.requires=sync.target comment=noac nocl nocluster noexec nosuid act auto at future")
	for _, real := range others {
		options = append(options, real, "no"+real, real+"=1")
	}
	for _, option := range options {
		if table := parsed(t, option); table.Misspelt != nil {
			t.Errorf("%s gives %q", option, table.Misspelt)
		}
	}
}
