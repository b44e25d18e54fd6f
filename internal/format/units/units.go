// Package units writes figures the way that people read them.
package units

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

type integer interface {
	~int | ~int64 | ~uint16 | ~uint32 | ~uint64
}

// Count writes 22258 as "22,258".
func Count[N integer](n N) string { return humanize.Comma(int64(n)) }

// Plural writes a count with its noun: "1 file", "2 files", "3 directories".
func Plural[N integer](n N, noun string) string {
	return Count(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// Duration writes nanoseconds as "0.14 ms", "48.7 ms", "0.64 s" or "2h5m0s".
func Duration(nanos int64) string {
	d := time.Duration(nanos)
	switch size := d.Abs(); {
	case size == 0:
		return "0 s"
	case size < 10*time.Microsecond:
		return fmt.Sprintf("%.3f ms", d.Seconds()*1e3)
	case size < time.Millisecond:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1e3)
	case size < 100*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	case size < 10*time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case size < 10*time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Bytes writes a size in decimal units: "256 B", "51 KB", "8.2 MB".
func Bytes[N integer](n N) string {
	size, unit := float64(n), 0
	names := [...]string{"B", "KB", "MB", "GB", "TB", "PB", "EB"}
	for ; size >= 999.5 && unit < len(names)-1; unit++ {
		size /= 1000
	}
	if unit > 0 && size < 9.95 {
		return fmt.Sprintf("%.1f %s", size, names[unit])
	}
	return fmt.Sprintf("%.0f %s", size, names[unit])
}

// BitRate writes bits a second as links are sold: "19.2 Mbit/s", "940 Mbit/s", "9.4 Gbit/s".
func BitRate(bits uint64) string {
	rate, unit := float64(bits)/1e6, "Mbit/s"
	if rate >= 999.5 {
		rate, unit = rate/1000, "Gbit/s"
	}
	if rate < 99.95 {
		return fmt.Sprintf("%.1f %s", rate, unit)
	}
	return fmt.Sprintf("%.0f %s", rate, unit)
}

// Percent writes part of whole. It never rounds to 0% or 100% unless that is exact.
func Percent[N integer](part, whole N) string {
	if part == 0 || whole == 0 {
		return "0%"
	}
	percent := math.Round(100 * float64(part) / float64(whole))
	switch {
	case percent < 1:
		return "<1%"
	case percent == 100 && part < whole:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", percent)
}

// Seconds converts nanoseconds.
func Seconds(nanos int64) float64 { return float64(nanos) / 1e9 }

// OrDash returns a figure for a table, or a dash if it is not known.
func OrDash(known bool, value string) string {
	if known {
		return value
	}
	return "-"
}

// AppendDecimal writes n/scale in full. scale is a power of ten.
func AppendDecimal(dst []byte, n int64, scale uint64) []byte {
	size := uint64(n)
	if n < 0 {
		dst, size = append(dst, '-'), -size
	}
	dst = strconv.AppendUint(dst, size/scale, 10)
	point := len(dst)
	dst = strconv.AppendUint(dst, scale+size%scale, 10) // This is a 1, and then the decimals with their zeros.
	dst[point] = '.'
	return dst
}
