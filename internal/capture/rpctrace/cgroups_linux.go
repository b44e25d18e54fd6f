//go:build amd64 || arm64

package rpctrace

import (
	"os"
	"path"

	"golang.org/x/sys/unix"
)

const (
	// rootCgroup is the ID of the whole hierarchy's root.
	rootCgroup = 1
	// maxCgroups bounds the paths that are kept, those of removed cgroups among them.
	maxCgroups = 1 << 16
)

// hierarchies are where cgroup v2 is mounted, alone or beside v1.
var hierarchies = []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"}

// cgroups finds the path of a cgroup by its ID, which is the inode number of its directory. /proc would
// not do: a process has often ended, or moved, by the time that its call is read.
type cgroups struct{ paths map[uint64]string }

// path is "" for a cgroup that has been removed, or that cannot be seen from here.
func (c *cgroups) path(id uint64) string {
	if _, known := c.paths[id]; !known {
		if c.paths == nil || len(c.paths) >= maxCgroups {
			c.paths = map[uint64]string{rootCgroup: "/"}
		}
		c.paths[id] += "" // This adds the key, so that a cgroup that is not found is searched for only once.
		for _, root := range hierarchies {
			if isWholeHierarchy(root) {
				c.walk(root, "/")
			}
		}
	}
	return c.paths[id]
}

// isWholeHierarchy is false in a cgroup namespace, where the paths would be relative to a container.
func isWholeHierarchy(root string) bool {
	var system unix.Statfs_t
	var dir unix.Stat_t
	return unix.Statfs(root, &system) == nil && system.Type == unix.CGROUP2_SUPER_MAGIC && unix.Stat(root, &dir) == nil && dir.Ino == rootCgroup
}

func (c *cgroups) walk(root, dir string) {
	var info unix.Stat_t
	if unix.Stat(root+dir, &info) != nil {
		return
	}
	c.paths[info.Ino] = dir
	if info.Nlink == 2 { // It has no directories, and its dozens of files need not be listed.
		return
	}
	entries, _ := os.ReadDir(root + dir) // It may be gone by now.
	for _, entry := range entries {
		if entry.IsDir() {
			c.walk(root, path.Join(dir, entry.Name()))
		}
	}
}
