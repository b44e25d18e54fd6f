// Package mutation disables each rule of the model and of the findings in turn, and checks
// that a test of the same package then fails. It runs only with -mutate.
package mutation

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var only = flag.String("mutate", "", "try the mutants whose names match this regular expression, such as . for all")

// suite is the tests of one package, built with all its mutants in them.
type suite struct {
	dir, binary string
	mutants     []mutant
}

// reach is one test, with how long it takes and the mutants that change a value in it.
type reach struct {
	test    string
	took    time.Duration
	mutants []string
}

func TestEveryRuleIsNeeded(t *testing.T) {
	if *only == "" {
		t.Skip("this takes minutes, so it runs only with -mutate .")
	}
	for _, dir := range []string{"model", "model/attrcache", "analyze/diagnose"} {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			s, harmless := build(t, "../../"+dir), harmlessMutants(t, filepath.Base(dir))
			tests, chosen := s.survey(t), regexp.MustCompile(*only)
			unused := slices.Clone(harmless)
			var tried, caught, excused int
			for i, m := range s.mutants {
				if !chosen.MatchString(m.name) {
					continue
				}
				tried++
				switch {
				case s.catches(i+1, tests):
					caught++
				case slices.Contains(harmless, m.name):
					excused++
					unused = slices.DeleteFunc(unused, func(name string) bool { return name == m.name })
				default:
					t.Errorf("no test fails if, at %s of %s", m.place, m.name)
				}
			}
			t.Logf("of %d mutants, tests caught %d, and %d are listed as harmless", tried, caught, excused)
			for _, name := range unused {
				if chosen.MatchString(name) {
					t.Errorf("listed as harmless, but it is caught or does not exist: %s", name)
				}
			}
		})
	}
}

// harmlessMutants reads those that can change no result. In the file, a comment above them says why.
func harmlessMutants(t *testing.T, name string) []string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func build(t *testing.T, dir string) *suite {
	t.Helper()
	scratch := t.TempDir()
	s, overlay := &suite{binary: filepath.Join(scratch, "test")}, map[string]string{}
	s.dir, _ = filepath.Abs(dir)
	save := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(scratch, name)
	}
	paths, _ := filepath.Glob(s.dir + "/*.go")
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			text, pkg := instrument(t, path, &s.mutants)
			overlay[path] = save(filepath.Base(path), text)
			overlay[s.dir+"/mutants.go"] = save("mutants.go", "package "+pkg+switches)
		}
	}
	list, _ := json.Marshal(map[string]any{"Replace": overlay})
	if out, err := exec.Command("go", "test", "-c", "-vet=off", "-o", s.binary, "-overlay", save("overlay.json", string(list)), dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return s
}

func (s *suite) run(limit time.Duration, env string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	command := exec.CommandContext(ctx, s.binary, args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), env)
	return command.CombinedOutput()
}

// survey runs each test with no mutant, and returns them quickest first.
func (s *suite) survey(t *testing.T) (tests []reach) {
	t.Helper()
	names, _ := s.run(time.Minute, "MUTANT=0", "-test.list", "^Test")
	for name := range strings.FieldsSeq(string(names)) {
		log, start := filepath.Join(t.TempDir(), name), time.Now()
		if out, err := s.run(5*time.Minute, "INFECTED="+log, "-test.run", "^"+name+"$"); err != nil {
			t.Fatalf("%s fails with no mutant: %v\n%s", name, err, out)
		}
		infected, _ := os.ReadFile(log)
		tests = append(tests, reach{name, time.Since(start), strings.Fields(string(infected))})
	}
	slices.SortFunc(tests, func(a, b reach) int { return cmp.Compare(a.took, b.took) })
	return tests
}

// catches reports whether a test fails or hangs with a mutant.
func (s *suite) catches(number int, tests []reach) bool {
	return slices.ContainsFunc(tests, func(r reach) bool {
		if !slices.Contains(r.mutants, fmt.Sprint(number)) {
			return false
		}
		_, err := s.run(5*time.Second+10*r.took, fmt.Sprint("MUTANT=", number), "-test.failfast", "-test.run", "^"+r.test+"$")
		return err != nil
	})
}
