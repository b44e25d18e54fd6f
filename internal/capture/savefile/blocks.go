package savefile

import (
	"encoding/binary"
	"strings"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
)

// comments makes a comment of each note. One that is too long is cut, so that a reader counts it as damaged.
func comments(notes string) (all []string) {
	for line := range strings.Lines(notes) {
		all = append(all, strings.TrimSuffix(line[:min(len(line), note.MaxLength)], "\n"))
	}
	return all
}

// statisticsBlock is that of the first interface. pcapgo cannot give one comments.
func statisticsBlock(stats capture.Stats, now int64) []byte {
	const blockStatistics, optionEnd, optionComment, optionInterfaceDrops = 5, 0, 1, 5
	order := binary.LittleEndian // as pcapgo writes the section
	var block []byte
	for _, word := range []uint32{blockStatistics, 0, 0, uint32(now >> 32), uint32(now)} {
		block = order.AppendUint32(block, word)
	}
	option := func(code uint16, value []byte) {
		block = append(order.AppendUint16(order.AppendUint16(block, code), uint16(len(value))), value...)
		block = append(block, make([]byte, -len(value)&3)...)
	}
	if stats.DropsKnown {
		option(optionInterfaceDrops, order.AppendUint64(nil, stats.Dropped))
	}
	for _, comment := range comments(stats.Notes) {
		option(optionComment, []byte(comment))
	}
	option(optionEnd, nil)
	size := uint32(len(block) + 4)
	order.PutUint32(block[4:], size)
	return order.AppendUint32(block, size)
}
