package walk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/vmware/go-nfs-client/nfs/rpc"
	"github.com/vmware/go-nfs-client/nfs/xdr"
)

// This file has RPC's messages and their records (RFC 5531, sections 9 and 11).

const (
	rpcVersion                = 2
	messageCall, messageReply = 0, 1
	lastFragment              = 1 << 31
	// maxReply is far more than any call asks for, and far less than text gives if it is read as a record mark.
	maxReply = 4 << 20
)

var (
	errGarbled     = errors.New("its answer is not a valid RPC reply; is that the right port?")
	errNoProcedure = errors.New("it lacks a procedure that is needed")
	errRejected    = errors.New("it rejected the credentials; it may want root's reserved port, or Kerberos, in which case " + useFind)
)

// refusals are the reasons why a call that was accepted has no results.
var refusals = map[uint32]error{
	rpc.ProgUnavail:  errors.New("that port belongs to another service"),
	rpc.ProgMismatch: errors.New("it does not offer NFSv3; " + useFind),
	rpc.ProcUnavail:  errNoProcedure,
	rpc.GarbageArgs:  errors.New("it could not decode the call"),
	rpc.SystemErr:    errors.New("it had an error of its own"),
}

func writeCall(w io.Writer, xid uint32, header rpc.Header, args any) error {
	var record bytes.Buffer
	err := xdr.Write(&record, &struct {
		Mark, XID, Kind uint32
		rpc.Header
		Args any
	}{0, xid, messageCall, header, args})
	if err != nil {
		return err
	}
	binary.BigEndian.PutUint32(record.Bytes(), lastFragment|uint32(record.Len()-4))
	_, err = record.WriteTo(w)
	return err
}

// readRecord joins the fragments of the next record.
func readRecord(r io.Reader) (record []byte, _ error) {
	for mark := uint32(0); mark&lastFragment == 0; {
		if err := binary.Read(r, binary.BigEndian, &mark); err != nil {
			return nil, err
		}
		at, size := len(record), int(mark&^lastFragment)
		if size > maxReply-at {
			return nil, errGarbled
		}
		record = slices.Grow(record, size)[:at+size]
		if _, err := io.ReadFull(r, record[at:]); err != nil {
			return nil, err
		}
	}
	return record, nil
}

// resultsOf returns what follows the header of a reply to the call xid.
func resultsOf(reply []byte, xid uint32) (io.Reader, error) {
	const authError, verifierAt = 1, 20
	var head struct{ XID, Kind, Status, Why, VerifierSize uint32 }
	if _, err := binary.Decode(reply, binary.BigEndian, &head); err != nil || head.XID != xid || head.Kind != messageReply {
		return nil, errGarbled
	}
	statusAt := verifierAt + (int64(head.VerifierSize)+3)&^3
	switch {
	case head.Status == rpc.MsgDenied && head.Why == authError:
		return nil, errRejected
	case head.Status != rpc.MsgAccepted || statusAt+4 > int64(len(reply)):
		return nil, errGarbled
	}
	status := binary.BigEndian.Uint32(reply[statusAt:])
	switch {
	case status == rpc.Success:
		return bytes.NewReader(reply[statusAt+4:]), nil
	case refusals[status] != nil:
		return nil, refusals[status]
	}
	return nil, errGarbled
}
