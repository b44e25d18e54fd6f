package model

import "github.com/nfssniff/nfssniff/internal/event"

// These methods remember who last changed each file, so that a finding can name the other client.

// changed notes that a client's own call has changed the file of its view.
func (f *files) changed(v *view) {
	v.flags &^= outdone
	f.states.Peek(uint32(v.file)).changer = v.client
}

// unlinked notes that a client has removed a file's name, or has renamed another file onto it.
func (f *files) unlinked(client event.HostID, file event.FileID) {
	if file != 0 {
		_, v := f.viewOf(client, file)
		v.flags |= unlinked
		f.changed(v)
	}
}

// changersView returns the view of the client that last changed a file, or nil if that was this client or none was seen.
func (f *files) changersView(client event.HostID, file event.FileID) *view {
	changer := f.states.Peek(uint32(file)).changer
	if changer == 0 || changer == client {
		return nil
	}
	return f.view(f.findView(changer, file))
}

// writer returns the other client that gave a file the change attribute which a view has, or 0. The
// attribute must match, since the server or a client that the capture lacks may have written later.
func (f *files) writer(v *view) event.HostID {
	if other := f.changersView(v.client, v.file); other != nil && other.change == v.change && !other.has(outdone) {
		return other.client
	}
	return 0
}

// remover returns the other client that removed or replaced a file, or 0.
func (f *files) remover(client event.HostID, file event.FileID) event.HostID {
	if other := f.changersView(client, file); other != nil && other.has(unlinked) {
		return other.client
	}
	return 0
}
