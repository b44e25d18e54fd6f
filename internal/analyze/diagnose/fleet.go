package diagnose

// A threshold says what is too little to bother one client's user with. On a server, the same
// little from many clients adds up. So a threshold is lowered while enough clients reach the lower one.

// fleetFactor is how many times a threshold the clients must reach together. With fewer, they are a few that nearly did.
const fleetFactor = 4

// discounts are by how much a threshold can be divided. A client with under a tenth of one does what any client does.
var discounts = []uint64{10, 5, 2}

// findDiscount sets the largest discount at which enough clients pass a test, or else 1.
// The test returns what a client that passes it has lost. Together that must be a wait that matters.
func (d *Doctor) findDiscount(discount *uint64, test func(*client) (cost int64, passes bool)) {
	for _, *discount = range discounts {
		var clients uint64
		var lost int64
		for _, c := range d.clients {
			if cost, passes := test(c); passes {
				clients, lost = clients+1, lost+cost
			}
		}
		if clients >= *discount*fleetFactor && lost >= leastWait {
			return
		}
	}
	*discount = 1
}

// weighFleet sets the discounts for the findings that are about to be made.
func (d *Doctor) weighFleet() {
	d.findDiscount(&d.discount, func(c *client) (int64, bool) { return c.wait, c.matters(d.discount) })
	for i := range d.kinds {
		d.findDiscount(&d.kinds[i].discount, func(c *client) (int64, bool) {
			if each := c.detectors[i]; each != nil && each.counts().to != 0 {
				return each.counts().cost, each.diagnose().Variant != ""
			}
			return 0, false
		})
	}
}

// reaches reports whether a count reaches a threshold, or the part of it that is enough in a fleet.
func (t *tally) reaches(count, least uint64) bool { return count*t.kind.discount >= least }

// costs reports the same of the tally's cost.
func (t *tally) costs(least int64) bool { return t.cost*int64(t.kind.discount) >= least }
