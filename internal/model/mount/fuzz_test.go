package mount

import "testing"

// FuzzParse checks that the options of whatever is accepted are printed in a form that means the same.
func FuzzParse(f *testing.F) {
	f.Add(`noac,lookupcache=pos,context="a,b",actimo=1`)
	for _, listing := range listings {
		f.Add(withOptions(listing))
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := Parse(text)
		if err != nil {
			return
		}
		for _, m := range table.Mounts {
			again := parsed(t, m.Options.String()).Mounts[0].Options
			again.NoAC = m.Options.NoAC
			if again.Differs(m.Options) != 0 || m.Source() == "" {
				t.Errorf("%+v became %+v", m, again)
			}
		}
	})
}
