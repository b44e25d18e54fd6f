package model

import "testing"

func TestACallThatIsMetLateSharesOnlyTheTimeThatIsLeft(t *testing.T) {
	var w waits
	first, late := &held{finished: true}, &held{finished: true}
	first.Until, late.Start, late.Until = 100, 20, 100
	w.begin(first)
	w.endBy(50)
	w.endBy(late.Start)
	w.begin(late)
	w.endBy(100)
	w.endBy(100)
	if first.Wait != 75 || late.Wait != 25 {
		t.Errorf("the shares are %d and %d, want 75 and 25", first.Wait, late.Wait)
	}
}
