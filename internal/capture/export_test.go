package capture

// OpenMapped maps a file of any size, where the system can.
func OpenMapped(name string) (Source, error) {
	return asSource(input{name: name}.open(new(Progress), reading{mapFrom: 1}))
}
