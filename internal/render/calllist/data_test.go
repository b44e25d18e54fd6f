package calllist

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestCSV(t *testing.T) {
	want := "xid,program,version,minor_version,proc,ops,status,time,seconds,client,server,path,cause," +
		"cause_guessed,close_seen,changed,frame,uid,bytes,offset,wait,resends,outcome,transport,outage_seconds,first_frame,reply_frame,client_name," +
		"pid,tid,command,syscall,cgroup,container,pod,process_inferred\n" +
		"0x0ae06693,nfs,3,,WRITE,WRITE,OK,2027-01-15T08:00:00.000000001Z,0.001500,192.0.2.11,192.0.2.1,\"/export/caf\\xe9\n\"\"é\",sync," +
		"false,false,,12,1000,256,4096,0.000750,1,answered,tcp,0.000000,12,12,," +
		"4121,4122,\"'=tar\",\"fsync\",\"/docker/" + containerID + "\"," + containerID + ",,true\n" +
		"0x00000000,mount,3,,NULL,NULL,,2027-01-15T08:00:06.000000Z,,,,,,false,false,,1234567,,,,0.000000,0,cut-off,udp,0.000000,1234567,,,,,,,,,,\n"
	if got := format(t, NewCSV); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

// writeParquet writes rows whose frames count from 0, and opens the result.
func writeParquet(t *testing.T, row Row, rows, maxGroupRows int) *parquet.File {
	t.Helper()
	var out bytes.Buffer
	w := NewParquet(&out).(*parquetWriter)
	w.maxGroupRows = maxGroupRows
	for row.Frame = range uint64(rows) {
		if err := w.Write(&row); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.End(); err != nil {
		t.Fatal(err)
	}
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestParquetRowsSurviveBatchesAndGroups(t *testing.T) {
	const rows = 2500
	row := Row{Ops: []decode.Proc{write.Proc, write.Proc}, Call: event.Call{Offset: math.MaxUint64, Kind: decode.KindWrite}}
	file := writeParquet(t, row, rows, 1000)
	type record struct {
		Frame  int64    `parquet:"frame,optional"`
		Offset uint64   `parquet:"offset,optional"`
		UID    *int64   `parquet:"uid"`
		Ops    []string `parquet:"ops,optional,list"`
	}
	got := make([]record, rows+1)
	if n, err := parquet.NewGenericReader[record](file).Read(got); n != rows || err != nil && !errors.Is(err, io.EOF) || len(file.RowGroups()) != 3 {
		t.Fatalf("%d rows in %d groups: %v", n, len(file.RowGroups()), err)
	}
	for i, r := range got[:rows] {
		if r.Frame != int64(i) || r.Offset != math.MaxUint64 || r.UID != nil || strings.Join(r.Ops, " ") != "WRITE WRITE" {
			t.Fatalf("row %d is %+v", i, r)
		}
	}
}

func TestLongPathsEndAGroup(t *testing.T) {
	file := writeParquet(t, Row{Path: bytes.Repeat([]byte("x"), groupBytes/64)}, 70, groupRows)
	if groups := file.RowGroups(); len(groups) != 2 || groups[0].NumRows() != 64 {
		t.Errorf("%d groups, the first of %d rows", len(groups), groups[0].NumRows())
	}
}
