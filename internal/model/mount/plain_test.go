package mount

import (
	"net/netip"
	"testing"
)

func TestOptionsWithoutNames(t *testing.T) {
	const usual = "rw,noatime,vers=4.2,rsize=1048576,actimeo=60,noac,proto=tcp6,sec=krb5i:sys,lookupcache=pos,local_lock=flock,write=eager,xprtsec=mtls"
	for options, want := range map[string]string{
		usual: usual,
		"addr=10.0.0.1,clientaddr=fe80::1%eth0,mountaddr=[fd00::1]":     "addr=10.0.0.2,clientaddr=fe80::2,mountaddr=fd00::2",
		`mounthost=nas,hard,fsc=payroll,context="a_u:b_r:c_t:s0:c1,ro"`: "hard",
		"x-payroll,payroll,payroll=1,x-host=10.0.0.1,sec=sys:payroll":   "",
	} {
		if got := WithoutNames(options, netip.Addr.Next); got != want {
			t.Errorf("%s: got %s, want %s", options, got, want)
		}
	}
}
