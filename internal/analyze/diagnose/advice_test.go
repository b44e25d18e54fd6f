package diagnose_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
)

// inForce is what Linux makes of some options. It shares no code with package mount.
func inForce(options []string) map[string]string {
	timeouts := []string{"acregmin", "acregmax", "acdirmin", "acdirmax"}
	got := map[string]string{"acregmin": "3", "acregmax": "60", "acdirmin": "30", "acdirmax": "60", "ac": "ac", "cto": "cto", "sync": "async", "lookupcache": "all"}
	for _, option := range options {
		switch name, value, hasValue := strings.Cut(option, "="); {
		case name == "actimeo":
			for _, timeout := range timeouts {
				got[timeout] = value
			}
		case hasValue:
			got[name] = value
		default:
			got[strings.Replace(strings.TrimPrefix(name, "no"), "async", "sync", 1)] = name
		}
	}
	if got["ac"] == "noac" {
		got["sync"] = "sync"
		for _, timeout := range timeouts {
			got[timeout] = "0"
		}
	}
	delete(got, "ac")
	return got
}

func anyOptions(t *rapid.T) []string {
	all := strings.Fields("ac noac cto nocto sync async lookupcache=all lookupcache=positive lookupcache=none")
	for _, name := range strings.Fields("actimeo acregmin acregmax acdirmin acdirmax") {
		for _, seconds := range []int{0, 2, 10, 45, 900} {
			all = append(all, fmt.Sprint(name, "=", seconds))
		}
	}
	return rapid.SliceOfN(rapid.SampledFrom(all), 1, 4).Draw(t, "options")
}

const ofMounts = `the options of (?:/[01]|/0 or /1 \(whichever has the files\))`

var advised = regexp.MustCompile(`([Rr]emove noac from ` + ofMounts + `, )?[Aa]dd ([a-z0-9=,]+) (?:to ` + ofMounts + `|(at their end|at the end of ` + ofMounts + `)), then unmount`)

// follow does what a cure says. Where it names no place for the new options, they go first, which is the worst.
func follow(t *rapid.T, cure string, options []string) []string {
	words := advised.FindStringSubmatch(cure)
	if words == nil {
		t.Fatalf("no options are advised in %q", cure)
	}
	options, added := slices.Clone(options), strings.Split(words[2], ",")
	if words[1] != "" {
		options = slices.DeleteFunc(options, func(option string) bool { return option == "noac" })
	}
	if words[3] != "" {
		return append(options, added...)
	}
	return append(added, options...)
}

// cures are the calls of each finding that has a remedy, and the alternatives that it chooses from.
var cures = []struct {
	calls   calls
	choices []int
	raises  bool
}{
	{uncached.times(200), []int{0}, false},
	{expired.times(200).over(200), []int{1, 2, 3, 4}, true},
	{atOpen.times(200), []int{5}, false},
	{known.times(200), []int{6}, false},
	{missed.marked(event.Repeated).times(200), []int{6}, false},
}

func TestFollowingACureGivesTheOptionsThatWereReplayed(t *testing.T) {
	followed := map[string]int{}
	for _, cure := range cures {
		rapid.Check(t, func(t *rapid.T) {
			candidates := rapid.SliceOfN(rapid.Custom(anyOptions), 1, 2).Draw(t, "mounts")
			choice := rapid.SampledFrom(cure.choices).Draw(t, "choice")
			mounts, id := oneOf(candidates)
			setting := mounts.At(id)
			f := firstFinding(mounts, cure.calls.through(id).savedBy(1<<choice))
			// A mount that caches nothing has no expired attributes, and one that surely does has no uncached calls.
			if choice == 0 && !setting.Uncached() && setting.Doubt&mount.Timeouts == 0 || !strings.Contains(f.Do, "of the client's") {
				return
			}
			followed[f.Kind]++
			replayed := inForce(strings.Split(diagnose.Remedies(setting)[choice].String(), ","))
			for _, options := range candidates {
				before, after := inForce(options), inForce(follow(t, f.Do, options))
				if cure.raises && !setting.NoAC && slices.Contains(options, "noac") {
					continue // The expired attributes were not this candidate's.
				}
				for name, value := range after {
					was, _ := strconv.Atoi(before[name])
					is, _ := strconv.Atoi(value)
					switch {
					case name == "sync" && value != before[name] && !strings.Contains(f.Risk, "writes no longer go to the server at once"):
						t.Fatalf("%q changes %v to %s, and the risk is only %q", f.Do, options, value, f.Risk)
					case name != "sync" && value != replayed[name] && (value != before[name] || setting.Doubt == 0):
						t.Fatalf("%q gives %v %s=%s, but %s was replayed", f.Do, options, name, value, replayed[name])
					case cure.raises && setting.Doubt == 0 && is < was:
						t.Fatalf("%q lowers %s of %v", f.Do, name, options)
					}
				}
				least, _ := strconv.Atoi(after["acregmin"])
				if most, _ := strconv.Atoi(after["acregmax"]); choice <= 4 && (least == 0 || most < least) {
					t.Fatalf("%q leaves %v with a timeout of %d to %d s", f.Do, options, least, most)
				}
			}
		})
	}
	if len(followed) != len(cures) {
		t.Errorf("only these cures were followed: %v", followed)
	}
}

// oneOf returns the setting of calls that went through one of some mounts.
func oneOf(candidates [][]string) (*mount.Settings, event.MountID) {
	var text string
	for i, options := range candidates {
		text += fmt.Sprintf("a:/x /%d nfs %s\n", i, strings.Join(options, ","))
	}
	mounts := mountedWith(text)
	return mounts, numberOf(mounts, []int{0, 1}[:len(candidates)]...)
}

func numberOf(mounts *mount.Settings, candidates ...int) event.MountID {
	match := mount.Match{Server: host(1)}
	for _, i := range candidates {
		match.Mounts = append(match.Mounts, &mounts.Mounts[i])
	}
	return mounts.Number(match)
}

func (c calls) through(id event.MountID) calls { return c.with(func(c *calls) { c.Mount = id }) }

func firstFinding(mounts *mount.Settings, all ...step) report.Finding {
	doctor := diagnose.New(catalog{}, mounts)
	steps(all).tell(doctor)
	return report.Describe(doctor.Findings())[0]
}

func TestACureFitsTheMount(t *testing.T) {
	sweep, walk := expired.times(200).over(200), uncached.times(200).savedBy(actimeo1)
	for _, c := range []struct {
		base  string
		calls calls
		want  string
	}{
		{"", sweep.savedBy(acregmin30), "Add acregmin=30 to the mount options, "},
		{"actimeo=10", sweep.savedBy(acregmin30), "Add acregmin=30,acregmax=30 at the end of the mount options, "},
		{"acregmax=900", sweep.savedBy(actimeo60), "Add acregmin=60,acdirmin=60 at the end of the mount options, "},
		{"actimeo=45", sweep.savedBy(acregmin30), "Raise the mount options acregmin and acregmax"},
		{"", walk, "Remove noac from the mount options, add actimeo=1 at their end, .*Without noac, writes no longer go to the server at once"},
		{"noac", walk, "Remove noac from the mount options, add sync,actimeo=1 at their end, .*each write still goes to the server at once.*hidden no change$"},
		{"actimeo=0", walk, "has the option actimeo=0, [^.]*. Add actimeo=1 at the end of the mount options, .*hidden no change$"},
		{"lookupcache=all", known.times(200).savedBy(lookupcacheAll), "Give the client more memory"},
		{"lookupcache=pos", known.times(200).savedBy(lookupcacheAll), "Give the client more memory[^(]*$"},
		{"lookupcache=none", known.times(200).savedBy(lookupcacheAll), "Add lookupcache=all at the end of the mount options, "},
		{"nocto", known.times(200).savedBy(lookupcacheAll), "Add lookupcache=all to the mount options, "},
	} {
		f := firstFinding(mountedWith(c.base), c.calls)
		if got := f.Likely + ". " + f.Do + ". " + f.Risk; !regexp.MustCompile(c.want).MatchString(got) {
			t.Errorf("under %q the finding says %q, want %q", c.base, got, c.want)
		}
	}
	if f := firstFinding(mountedWith("lookupcache=pos"), known.times(200).savedBy(lookupcacheAll)); f.Cure.Saves != 0 {
		t.Errorf("a mount that keeps names has the cure %+v", f.Cure)
	}
}

func TestACureIsForTheBusiestMountAndThoseLikeIt(t *testing.T) {
	mounts := mountedWith("a:/a /a nfs actimeo=5\na:/b /b nfs rw\na:/c /c nfs ro\na:/d /d nfs nocto")
	a, b, c, unsure, unlisted := numberOf(mounts, 0), numberOf(mounts, 1), numberOf(mounts, 2), numberOf(mounts, 1, 3), numberOf(mounts)
	sweep := func(id event.MountID, n int) calls { return expired.times(n).over(n).savedBy(acregmin30).through(id) }
	for want, all := range map[string]steps{
		"Add acregmin=30,acregmax=30 at the end of the options of /a, then| 200 of the client's":          {sweep(b, 100), sweep(a, 200)},
		"Add acregmin=30 to the options of /b and /c, then| 300 of the client's":                          {sweep(a, 100), sweep(b, 100), sweep(c, 200)},
		"Add acregmin=30 to the options of /b, then| 200 of the client's":                                 {sweep(b, 200), sweep(unsure, 100), sweep(unlisted, 100)},
		"Add acregmin=30 to the options of /b or /d (whichever has the files), then| 200 of the client's": {sweep(unsure, 200)},
		"Add acregmin=30 to the options of 192.0.2.1, then| 200 of the client's":                          {sweep(unlisted, 200), sweep(0, 300)},
	} {
		for part := range strings.SplitSeq(want, "|") {
			wantText(t, firstFinding(mounts, all).Do, part)
		}
	}
}

func TestACureAllowsForEveryCandidate(t *testing.T) {
	mounts := mountedWith("a:/a /a nfs rw\na:/b /b nfs noac,nocto,lookupcache=none\na:/c /c nfs actimeo=0")
	walk := uncached.times(200).savedBy(actimeo1)
	wantText(t, firstFinding(mounts, walk.through(numberOf(mounts, 1, 2))).Risk, "Without noac, writes no longer go to the server at once")
	wantText(t, firstFinding(mounts, walk.through(numberOf(mounts, 0, 1))).Do, "Remove noac from the options of /b,")
	wantText(t, firstFinding(mounts, atOpen.times(200).savedBy(nocto).through(numberOf(mounts, 0, 2))).Do, "/a or /c")
	spelled := mountedWith("a:/a /a nfs rw\na:/b /b nfs cto")
	wantText(t, firstFinding(spelled, atOpen.times(200).savedBy(nocto).through(numberOf(spelled, 0, 1))).Do, "add nocto at the end of")
	// Mounts that agree on nothing have the defaults, as a server with no mount has, but they need other advice.
	wantText(t, firstFinding(mounts, walk.through(numberOf(mounts)), walk.times(100).through(numberOf(mounts, 0, 1))).Do, "Remove noac from the options of 192.0.2.1,")
}

func TestNoChangeIsNotReplayed(t *testing.T) {
	if diagnose.Alternatives("") != nil {
		t.Error("there is an alternative")
	}
}

func TestAPredictionStartsFromEachMount(t *testing.T) {
	mounts := mountedWith("a:/a /a nfs noac\na:/b /b nfs actimeo=600\na:/c /c nfs actimeo=5")
	a, b, unsure := numberOf(mounts, 0), numberOf(mounts, 1), numberOf(mounts, 0, 1)
	predictor := diagnose.NewPredictor(catalog{}, nil)
	steps{expired.times(90).through(b), uncached.times(40).through(a).savedBy(proposed), uncached.times(30).through(unsure).savedBy(proposed)}.tell(predictor)
	p, err := predictor.Predict(mounts, "actimeo=60", 1)
	if err != nil {
		t.Fatal(err)
	}
	words := report.NewWhatIf(p)
	wantEqual(t, "the calls saved", p.Calls, 70)
	wantEqual(t, "the changes", words.Changes, []string{
		"a:/b: from actimeo=600,cto to actimeo=60,cto.", "a:/a: from actimeo=0,cto,sync to actimeo=60,cto,sync.", "a:/a or a:/b: from actimeo=0,cto to actimeo=60,cto.",
	})
	wantText(t, strings.Join(words.Unjudged, " "), "acregmin from 600 to 60 s")
	wantText(t, strings.Join(words.Inferred, " "), "Mount without noac, and with sync")
	if _, err := predictor.Predict(mounts, "acregmin=100", 1); err == nil || !strings.Contains(err.Error(), "does not suit /a: acregmin=100 is above") {
		t.Errorf("a change that one mount cannot have gives %v", err)
	}
}
