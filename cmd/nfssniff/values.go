package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value string
	valid []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.valid, "|") }

func (c *choice) Set(text string) error {
	if !slices.Contains(c.valid, text) {
		return fmt.Errorf("want one of %s", strings.Join(c.valid, ", "))
	}
	c.value = text
	return nil
}

// number is the value of a flag that takes a whole number in a range.
type number struct{ value, least, most int }

func (n *number) String() string { return strconv.Itoa(n.value) }
func (n *number) Type() string   { return "N" }

func (n *number) Set(text string) error {
	value, err := strconv.Atoi(text)
	if err != nil || value < n.least || value > n.most {
		return fmt.Errorf("want a number from %d to %d", n.least, n.most)
	}
	n.value = value
	return nil
}

// mebibytes is the value of --buffer. A number with no unit is in MiB.
type mebibytes int

var sizePattern = regexp.MustCompile(`^(\d{1,7}) ?(?:([KMG])(?:I?B)?)?$`)

func (m *mebibytes) String() string { return fmt.Sprintf("%dM", *m) }
func (m *mebibytes) Type() string   { return "size" }

func (m *mebibytes) Set(text string) error {
	// With one block, the kernel would have nowhere to write while it is read.
	const least = 2
	var size int64
	if parts := sizePattern.FindStringSubmatch(strings.ToUpper(text)); parts != nil {
		size, _ = strconv.ParseInt(parts[1], 10, 64) // The pattern allows only what parses.
		switch parts[2] {
		case "K":
			size >>= 10
		case "G":
			size <<= 10
		}
	}
	if size < least || size > maxBufferMiB {
		return fmt.Errorf("want a size from %dM to %dM", least, maxBufferMiB)
	}
	*m = mebibytes(size)
	return nil
}

// byteSize is the value of -C and --keep. A number with no unit is in millions of bytes, as in tcpdump.
type byteSize int64

func (b *byteSize) String() string { return strconv.FormatInt(int64(*b), 10) }
func (b *byteSize) Type() string   { return "size" }

// Set takes no comma, which could be a decimal one or part the thousands.
func (b *byteSize) Set(text string) error {
	const largest = 10 * humanize.TByte // Even the largest ring of these has a size that fits in 63 bits.
	text = strings.TrimSpace(text)
	if strings.Trim(text, "0123456789.") == "" {
		text += "MB"
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || size > largest || strings.Contains(text, ",") {
		return errors.New("want a size such as 100 (millions of bytes), 500k or 2G, of up to 10T")
	}
	*b = byteSize(size)
	return nil
}

// flagName is a flag as it is most often typed.
func flagName(flag *pflag.Flag) string {
	if flag.Shorthand != "" {
		return "-" + flag.Shorthand
	}
	return "--" + flag.Name
}

// roundTrip is the value of --round-trip, which is nil until it is set.
type roundTrip struct{ value *time.Duration }

func (r *roundTrip) Type() string { return "time" }

func (r *roundTrip) String() string {
	if r.value == nil {
		return ""
	}
	return r.value.String()
}

// Set takes "4 ms" too, as ping and the report print it. It takes no bare number, which could be either unit.
func (r *roundTrip) Set(text string) error {
	const longest = 10 * time.Second
	value, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || value < 0 || value > longest {
		return fmt.Errorf("want a time with its unit, such as 200us or 4ms, of up to %v", longest)
	}
	r.value = &value
	return nil
}
