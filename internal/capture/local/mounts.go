package local

import (
	"bytes"
	"crypto/rand"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

const (
	// sampleEvery is how often the counters are read, and so the most that an unmount loses of them.
	sampleEvery = 5 * time.Second
	// restPerWork spaces the lists out on a host that mounts all the time, as one with many containers does.
	restPerWork = 20
)

// mounts follows this host's NFS mounts, on a goroutine of its own.
type mounts struct {
	id     string
	run    bool
	lister lister
	told   []byte                 // the latest list
	news   atomic.Pointer[[]byte] // the same, until a packet has taken it
	closed atomic.Bool

	mu     sync.Mutex
	listed listing
	queues queues
}

func watchMounts(run bool) *mounts {
	changes, err := os.Open("/proc/self/mountinfo") // It shows the changes from now on.
	m := newMounts("", run)
	if err == nil {
		go m.follow(changes)
	}
	return m
}

// newMounts reads the files below a root, which is "" outside tests.
func newMounts(root string, run bool) *mounts {
	m := &mounts{id: rand.Text(), run: run, lister: lister{root: root}}
	// Only root can open it, so it stays open. Without it, no queue is counted.
	m.queues.file, _ = os.Open(root + "/proc/self/mountstats")
	m.refresh()
	return m
}

func (m *mounts) follow(changes *os.File) {
	defer changes.Close()
	for awaitChange(changes, sampleEvery); !m.closed.Load(); awaitChange(changes, sampleEvery) {
		start := time.Now()
		m.refresh()
		time.Sleep(min(restPerWork*time.Since(start), sampleEvery))
	}
}

func (m *mounts) refresh() {
	listed := m.lister.list()
	m.mu.Lock()
	m.listed = listed
	m.mu.Unlock()
	m.sample()
	if m.told == nil && len(listed.here) == 0 && !m.run { // A server has nothing to tell.
		return
	}
	notes := note.Append(nil, note.Host{ID: m.id, Addresses: addresses(), Run: m.run})
	for _, mount := range listed.here {
		notes = note.Append(notes, mount)
	}
	if !bytes.Equal(notes, m.told) {
		m.told = notes
		m.news.Store(&notes)
	}
}

func addresses() (all []netip.Addr) {
	list, _ := net.InterfaceAddrs() // With none, the mounts are applied to no client.
	for _, a := range list {
		if prefix, err := netip.ParsePrefix(a.String()); err == nil {
			all = append(all, prefix.Addr())
		}
	}
	slices.SortFunc(all, netip.Addr.Compare)
	return all
}

// appendNews appends the list of mounts if it has changed since the last time.
func (m *mounts) appendNews(notes []byte) []byte {
	if m.news.Load() == nil {
		return notes
	}
	return append(notes, *m.news.Swap(nil)...)
}

func (m *mounts) sample() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queues.sample(m.listed.here)
}

func (m *mounts) appendQueues(notes []byte) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append(notes, m.queues.notes...)
}

func (m *mounts) latest() listing {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.listed
}

func (m *mounts) close() {
	m.closed.Store(true)
	_ = m.queues.file.Close() // It was only read, and may be nil.
}
