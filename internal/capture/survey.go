package capture

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// survey queues each input at the time of its first packet. A bad file is an
// error if the user named it, and a warning if it was found in a directory.
func (m *merger) survey(inputs []input) error {
	var others []input
	for rank, in := range inputs {
		c := &cursor{input: in, rank: rank}
		err := errNotCapture // Opening a pipe in a directory could wait for ever.
		if in.directory == "" || in.regular() || in.info == nil {
			err = m.findStart(c)
		}
		switch {
		case err == nil:
			m.queue = append(m.queue, c)
		case in.directory == "":
			return err
		case !errors.Is(err, errNotCapture) && !errors.Is(err, errEmpty):
			m.finished.add(Stats{Warnings: []string{err.Error() + "; it was skipped."}})
		case !strings.HasPrefix(filepath.Base(in.name), "."):
			others = append(others, in)
		}
	}
	if len(others) > 0 {
		m.finished.Warnings = append([]string{describeOthers(others)}, m.finished.Warnings...)
	}
	if len(m.queue) == 0 {
		causes := append([]string{"no capture in the directory."}, m.Stats().Warnings...)
		return named(inputs[0].directory, errors.New(strings.Join(causes, " ")))
	}
	return nil
}

func describeOthers(others []input) string {
	if len(others) == 1 {
		return fmt.Sprintf("Skipped 1 entry that is not a capture: %s.", others[0].name)
	}
	return fmt.Sprintf("Skipped %d entries that are not captures, such as %s.", len(others), others[0].name)
}

// findStart learns the time of the first packet. Only a pipe stays open.
func (m *merger) findStart(c *cursor) error {
	progress, how := m.progress, reading{}
	if c.input.regular() {
		progress, how = new(Progress), reading{lean: true} // These bytes will be read again.
	}
	source, err := c.input.open(progress, how)
	if err != nil {
		return err
	}
	// A capture without packets keeps time 0 and nil Data, and so ends first.
	if err := c.next(source); err != nil && !errors.Is(err, io.EOF) {
		return errors.Join(err, source.Close())
	}
	c.start = c.due
	if !c.input.regular() {
		c.source = source
		return nil
	}
	// With no packet before the first, only the third tells whether the first stamp is wild or the second.
	if c.due != c.packet.Time && (source.Next(&c.ahead) != nil || c.ahead.Time >= c.packet.Time-longLeap) {
		c.start, c.due = c.packet.Time, c.packet.Time
	}
	c.turn, c.decoder = turn{due: c.due}, source.compression.memory
	return source.Close()
}

// totalSize is the bytes to be read, or 0 if a pipe leaves that unknown.
func (q queue) totalSize() (total int64) {
	for _, c := range q {
		if !c.input.regular() {
			return 0
		}
		total += c.input.info.Size()
	}
	return total
}
