package wire_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// describe tells all that a stage after the decoder can see of a message and its call.
func describe(m *exchange.Message, call *decode.Call) string {
	text := fmt.Sprint(m.Kind, m.Slot, m.Frame, m.Flags)
	if call == nil {
		return text
	}
	text += fmt.Sprint(" ", call.XID, call.UID, call.Minor, call.Status, call.Main().Proc)
	for i := range call.Ops {
		op := &call.Ops[i]
		text += fmt.Sprintf(" %q ", [][]byte{op.Handle, op.Name, op.ToHandle, op.ToName, op.Result})
		text += fmt.Sprint(op.Proc, op.Kind, op.Flags, op.Status, op.Offset, op.Count, op.Owner, op.Attr, op.DirAttr, op.ToAttr, op.Verifier)
		for entry := range op.Entries {
			text += fmt.Sprint(" ", *entry)
		}
	}
	return text
}

// oneByOne decodes each call into memory of its own.
func oneByOne(all *exchange.Batch) (applied []string) {
	pending := map[uint32]*decode.Call{}
	for _, m := range all.Messages {
		var call *decode.Call
		switch m.Kind {
		case exchange.Call:
			call = new(decode.Call)
			pending[m.Slot] = call
			wire.DecodeCall(call, &m, all.Record(&m))
		case exchange.Reply:
			call = pending[m.Slot]
			wire.DecodeReply(call, &m, all.Record(&m))
		default:
		}
		applied = append(applied, describe(&m, call))
	}
	return applied
}

// inBatches gives a Decoder batches of a size, and wipes each one afterwards.
func inBatches(all *exchange.Batch, size int) (applied []string) {
	var decoder wire.Decoder
	var batch exchange.Batch
	for messages := range slices.Chunk(all.Messages, size) {
		batch.Reset()
		for _, m := range messages {
			record := all.Record(&m)
			m.Offset = uint32(len(batch.Bytes))
			batch.Messages, batch.Bytes = append(batch.Messages, m), append(batch.Bytes, record...)
		}
		for _, m := range batch.Messages {
			call := decoder.Decode(&m, batch.Record(&m))
			applied = append(applied, describe(&m, call))
		}
		clear(batch.Bytes)
	}
	return applied
}

func checkBatches(t *testing.T, all *exchange.Batch) {
	t.Helper()
	want := oneByOne(all)
	if len(want) == 0 {
		t.Fatal("there are no calls")
	}
	for _, size := range []int{1, 7, 33, len(all.Messages)} {
		if diff := cmp.Diff(want, inBatches(all, size)); diff != "" {
			t.Fatalf("in batches of %d (-one by one +Decoder):\n%.2000s", size, diff)
		}
	}
}

func TestBatchBoundariesChangeNoCall(t *testing.T) {
	for _, name := range []string{"lossy", "namespace", "v42-namespace", "v42-krb5"} {
		t.Run(name, func(t *testing.T) { checkBatches(t, modeltest.Messages(t, modeltest.Sample(t, name))) })
	}
}

func TestManyPendingCallsKeepTheirArguments(t *testing.T) {
	const pending = 700 // A Decoder keeps 512 of them decoded.
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	client, slow := server.Mount("192.0.2.11"), wiretest.Latency(time.Second)
	for round := range 2 { // The second uses the slots again.
		for i := range pending {
			name := fmt.Sprint("file", round, "-", i)
			server.AddFile(name, 1)
			switch (i + round) % 4 {
			case 0:
				client.Lookup(name, wiretest.NoWait, slow)
			case 1:
				client.Write(name, uint64(i), 3000, wiretest.Unstable, wiretest.NoWait, slow)
			case 2:
				client.Lookup(strings.Repeat(name, 600), wiretest.NoWait, slow) // Its record is too large to keep.
			case 3:
				client.GetAttr(name, wiretest.NoWait, wiretest.NoReply)
			}
		}
		c.Wait()
	}
	all := modeltest.Messages(t, c.Source())
	if !slices.ContainsFunc(all.Messages, func(m exchange.Message) bool { return m.Kind == exchange.Reply && m.Slot > 600 }) {
		t.Fatal("too few calls were pending")
	}
	checkBatches(t, all)
}
