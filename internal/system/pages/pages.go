// Package pages tells the kernel how memory will be used. Each hint covers the
// whole pages in a slice. Where one fails or does not exist, only speed is lost.
package pages

// PreferHuge asks for huge pages.
func PreferHuge(memory []byte) { advise(memory, huge) }

// WillRead takes the page faults of a mapped file now, all at once.
func WillRead(memory []byte) { advise(memory, populateRead) }

// WillWrite does the same for ordinary memory, and changes none of it.
func WillWrite(memory []byte) { advise(memory, populateWrite) }

// Release stops memory from counting as the process's. A mapped file can still
// be read, but ordinary memory loses what it holds.
func Release(memory []byte) { advise(memory, release) }
