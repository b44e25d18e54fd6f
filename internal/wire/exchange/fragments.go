package exchange

// expireFragments takes the heads of datagrams whose other fragments never came.
func (t *Tracker) expireFragments(now int64) {
	current, s := t.stamp, &t.segment
	for t.walker.Overdue(now, s) {
		t.stamp = t.walker.Now
		if s.TCP {
			t.tcp(s)
		} else {
			t.udp(s)
		}
	}
	t.stamp = current
}
