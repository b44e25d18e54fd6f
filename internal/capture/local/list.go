package local

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// handleTime is how long a list waits for handles. They come from the client's memory, unless
// the way to a mount point leads through another mount, which may be hung.
const handleTime = time.Second

// listing is the NFS mounts at one time. Its texts go into JSON, so bytes that are not
// UTF-8 have an escape, which linux.Unescape undoes.
type listing struct {
	here      []note.Mount
	elsewhere []string // the mount points of those that were made in another network namespace
}

// fstabOf returns the line of a device's first mount.
func (l *listing) fstabOf(device string) (number int, line string) {
	for _, m := range l.here {
		if m.Device == device {
			return m.FstabLine, m.Fstab
		}
	}
	return 0, ""
}

// lister reads the mounts. Nothing that it does sends a call or waits for a server.
type lister struct {
	root  string
	known map[string][]note.Directory // by a mount's ID and device, so that each is asked once
}

func (l *lister) read(name string) string {
	text, _ := os.ReadFile(l.root + name) // What cannot be read is left unknown.
	return string(text)
}

func (l *lister) list() (found listing) {
	// This lists the devices of the mounts whose sockets are in this network namespace (nfs_volume_list_show in fs/nfs/client.c).
	volumes, fstab := strings.Fields(l.read("/proc/self/net/nfsfs/volumes")), l.read("/etc/fstab")
	known, deadline := map[string][]note.Directory{}, time.Now().Add(handleTime)
	for line := range strings.Lines(l.read("/proc/self/mountinfo")) {
		id, m, isNFS := parseMountInfo(line)
		switch {
		case !isNFS:
		case !slices.Contains(volumes, m.Device):
			found.elsewhere = append(found.elsewhere, linux.Unescape(m.Dir))
		case !slices.ContainsFunc(found.here, func(n note.Mount) bool { return n.Device == m.Device && n.Source == m.Source }): // A bind mount adds nothing.
			dirs, asked := l.known[id]
			if !asked {
				dirs = l.directories(linux.Unescape(m.Dir), deadline)
			}
			m.Directories, known[id] = dirs, dirs
			if kb, err := strconv.Atoi(strings.TrimSpace(l.read("/sys/class/bdi/" + m.Device + "/read_ahead_kb"))); err == nil {
				m.ReadAheadKB = &kb
			}
			m.FstabLine, m.Fstab = findInFstab(fstab, m.Dir)
			if isBind(strings.Fields(m.Fstab)) { // Its options are those of the mount that it is a part of.
				m.FstabLine, m.Fstab = found.fstabOf(m.Device)
			}
			found.here = append(found.here, m)
		}
	}
	l.known = known
	return found
}

// parseMountInfo reads a line that proc_pid_mountinfo(5) describes. It keeps the options in their order, for a cure to quote.
func parseMountInfo(line string) (id string, m note.Mount, isNFS bool) {
	before, after, _ := strings.Cut(safe.UTF8(strings.TrimSuffix(line, "\n")), " - ")
	mount, super := strings.Split(before, " "), strings.Split(after, " ")
	if len(mount) < 6 || len(super) < 3 || super[0] != "nfs" && super[0] != "nfs4" {
		return "", m, false
	}
	_, options, _ := strings.Cut(super[2], ",") // Both lists begin with ro or rw.
	return mount[0] + " " + mount[2], note.Mount{Source: super[1], Dir: mount[4], Options: mount[5] + "," + options, Device: mount[2]}, true
}

// findInFstab returns the line of an NFS or bind mount with its number, or 0.
func findInFstab(fstab, dir string) (number int, line string) {
	for i, line := range strings.Split(safe.UTF8(fstab), "\n") {
		words := strings.Fields(line)
		if len(words) >= 4 && !strings.HasPrefix(words[0], "#") && (strings.HasPrefix(words[2], "nfs") || isBind(words)) && path.Clean(linux.Unescape(words[1])) == linux.Unescape(dir) {
			return i + 1, strings.Join(words[:min(len(words), 6)], " ")
		}
	}
	return 0, ""
}

// isBind takes the fields of a line in fstab.
func isBind(words []string) bool {
	return len(words) >= 4 && slices.ContainsFunc(strings.Split(words[3], ","), func(option string) bool { return option == "bind" || option == "rbind" })
}

// directories returns a mount's root and, if that is inside it, the working directory. The client
// looked them up before the capture, so the wire would never name them or anything below them.
func (l *lister) directories(dir string, deadline time.Time) []note.Directory {
	done := make(chan []note.Directory, 1)
	go func() {
		var dirs []note.Directory
		root, mount := serverHandle(l.root + dir)
		if root != nil {
			dirs = append(dirs, note.Directory{Path: "/", Handle: root})
		}
		working, _ := os.Readlink(l.root + "/proc/self/cwd") // Getwd would stat it.
		if below, inside := strings.CutPrefix(working, strings.TrimSuffix(dir, "/")+"/"); inside && root != nil {
			if handle, its := serverHandle(""); its == mount && handle != nil {
				dirs = append(dirs, note.Directory{Path: "/" + safe.UTF8(strings.ReplaceAll(below, `\`, `\134`)), Handle: handle})
			}
		}
		done <- dirs
	}()
	select {
	case dirs := <-done:
		return dirs
	case <-time.After(max(time.Until(deadline), handleTime/100)): // After one that hung, each other still has its chance.
		return nil
	}
}
