package main

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func csvRecords(t *testing.T, text string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func jsonValues[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		var value T
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatalf("%v in %s", err, line)
		}
		values = append(values, value)
	}
	return values
}

// pathsIn lists a capture in one format, and reads the paths back.
func pathsIn(t *testing.T, format, capture string) (paths []string) {
	t.Helper()
	text := succeed(t, "calls --format "+format+" "+capture)
	type row struct {
		Path string `parquet:"path,optional"`
	}
	var rows []row
	switch format {
	case formatJSON:
		rows = jsonValues[row](t, text)
	case formatCSV:
		records := csvRecords(t, text)
		for _, record := range records[1:] {
			rows = append(rows, row{record[slices.Index(records[0], "path")]})
		}
	case formatParquet:
		var err error
		if rows, err = parquet.Read[row](strings.NewReader(text), int64(len(text))); err != nil {
			t.Fatal(err)
		}
	}
	for _, r := range rows {
		paths = append(paths, r.Path)
	}
	if !utf8.ValidString(strings.Join(paths, "")) || format != formatParquet && !utf8.ValidString(text) {
		t.Errorf("%s is not UTF-8", format)
	}
	return paths
}

func TestOddNamesInData(t *testing.T) {
	for format, red := range map[string]string{formatJSON: "\x1b[31mred", formatParquet: "\x1b[31mred", formatCSV: `\x1b[31mred`} {
		paths := pathsIn(t, format, "@namespace")
		for _, name := range []string{"=1+1", `a,"b"`, "<b>x&y", "two\nlines", `latin1-\xe9.txt`, "café 報告.txt", red} {
			if !slices.Contains(paths, "/export/vol33/"+name) {
				t.Errorf("%s lacks %q", format, name)
			}
		}
	}
}

// formulas are exports, as the name of one is the start of a path.
var formulas = []string{"=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "'=1"}

func formulaCapture() []byte {
	c := wiretest.New()
	for i, export := range formulas {
		c.Server("192.0.2."+string(rune('1'+i)), export).Mount("192.0.2.11").Create("f")
	}
	return c.Pcap()
}

func TestNoCSVCellIsAFormula(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "in.pcap", formulaCapture())
	cells := slices.Concat(csvRecords(t, succeed(t, "calls --format csv in.pcap"))...)
	for _, cell := range cells {
		if strings.IndexAny(cell, "=+-@\t\r") == 0 {
			t.Errorf("%q is a formula", cell)
		}
	}
	unguarded := pathsIn(t, formatParquet, "in.pcap")
	for _, export := range formulas {
		if !slices.Contains(cells, "'"+export+"/f") || !slices.Contains(unguarded, export+"/f") {
			t.Errorf("%q is not guarded in CSV, or is missing from %q", export, unguarded)
		}
	}
}

func TestEmptySelectionKeepsItsColumns(t *testing.T) {
	fields := slices.Sorted(maps.Keys(jsonValues[map[string]any](t, succeed(t, "calls --format json @healthy"))[0]))
	records := csvRecords(t, execute(t, nil, "calls --format csv --uid 77 @healthy").stdout)
	if len(records) != 1 || !slices.Equal(slices.Sorted(slices.Values(records[0])), fields) {
		t.Fatalf("got %q, want %q", records, fields)
	}
	data := strings.NewReader(execute(t, nil, "calls --format parquet --uid 77 @healthy").stdout)
	file, err := parquet.OpenFile(data, data.Size())
	if err != nil {
		t.Fatal(err)
	}
	sameName := func(field parquet.Field, name string) bool { return field.Name() == name }
	if file.NumRows() != 0 || !slices.EqualFunc(file.Schema().Fields(), records[0], sameName) {
		t.Errorf("%d rows of %v", file.NumRows(), file.Schema())
	}
}

func TestEncryptedWritesHaveNoSize(t *testing.T) {
	sized := map[string]bool{}
	for _, row := range jsonValues[struct {
		Status        string
		Bytes, Offset *uint64
	}](t, succeed(t, "calls --format json --proc WRITE @kerberos")) {
		sized[row.Status] = sized[row.Status] || row.Bytes != nil || row.Offset != nil
	}
	if !maps.Equal(sized, map[string]bool{"OK": true, "ENCRYPTED": false}) {
		t.Errorf("got %v", sized)
	}
}

func TestBadInputGetsNoHeader(t *testing.T) {
	web := wiretest.New()
	web.TCP("192.0.2.11:40000", "192.0.2.1:80").Send([]byte("GET / HTTP/1.1\r\n\r\n"))
	for _, format := range []string{formatCSV, formatParquet} {
		for _, stdin := range []io.Reader{strings.NewReader("some notes on why NFS is slow"), strings.NewReader(string(web.Pcap()))} {
			if got := execute(t, stdin, "calls --format "+format+" -"); got.code != exitNoResult || got.stdout != "" {
				t.Errorf("%s: got %+v", format, got)
			}
		}
	}
}
