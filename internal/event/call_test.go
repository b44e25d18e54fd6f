package event

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
)

func TestWhichCallsModify(t *testing.T) {
	for want, calls := range map[bool][]Call{
		true: {
			{Kind: decode.KindSetAttr}, {Kind: decode.KindWrite}, {Kind: decode.KindCommit}, {Kind: decode.KindCreate},
			{Kind: decode.KindRemove}, {Kind: decode.KindRename}, {Kind: decode.KindLink},
			{Kind: decode.KindOpen, Flags: decode.Creates}, {Kind: decode.KindOpen, Flags: decode.SetsSize},
		},
		false: {
			{Kind: decode.KindRead}, {Kind: decode.KindLock}, {Kind: decode.KindReturn},
			{Kind: decode.KindOpen, Flags: decode.Delegated}, {Kind: decode.KindOther, Flags: decode.SetsSize},
		},
	} {
		for _, c := range calls {
			if c.Modifies() != want {
				t.Errorf("kind %v with the flags %b: want %t", c.Kind, c.Flags, want)
			}
		}
	}
}
