package units

import "testing"

func TestFigures(t *testing.T) {
	for _, test := range [][2]string{
		{Count(999), "999"}, {Count(1234567), "1,234,567"}, {Count(-123456), "-123,456"},
		{Plural(1, "file"), "1 file"}, {Plural(0, "flush"), "0 flushes"}, {Plural(2, "directory"), "2 directories"},
		{Duration(140e3), "0.14 ms"}, {Duration(48.7e6), "48.7 ms"}, {Duration(640e6), "0.64 s"}, {Duration(7200e9), "2h0m0s"},
		{Bytes(256), "256 B"}, {Bytes(51200), "51 KB"}, {Bytes(999999), "1.0 MB"},
		{BitRate(19_240_000), "19.2 Mbit/s"}, {BitRate(99_960_000), "100 Mbit/s"}, {BitRate(999_600_000), "1.0 Gbit/s"},
		{Percent(1, 1000), "<1%"}, {Percent(999, 1000), ">99%"}, {Percent(0, 0), "0%"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}
