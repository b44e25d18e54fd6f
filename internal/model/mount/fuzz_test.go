package mount

import "testing"

// FuzzParse checks that whatever is accepted is printed in a form that means the same.
func FuzzParse(f *testing.F) {
	f.Add("noac,lookupcache=pos,nocto")
	f.Add("srv:/a /mnt nfs rw,acregmin=5,addr=192.0.2.1 0 0")
	f.Fuzz(func(t *testing.T, text string) {
		options, err := Parse(text)
		if err != nil {
			return
		}
		again, err := Parse(options.String())
		again.Stated = options.Stated
		if err != nil || again != options {
			t.Errorf("%+v became %+v: %v", options, again, err)
		}
	})
}
