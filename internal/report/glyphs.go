package report

import "github.com/nfssniff/nfssniff/internal/analyze/summary"

// Works has what a table calls each kind of work, and its name in JSON, which never changes.
var Works = [summary.Glyphs]struct{ Label, Key string }{
	summary.Create:           {"create", "create"},
	summary.OpenFile:         {"open", "open"},
	summary.CloseFile:        {"close", "close"},
	summary.CloseWrite:       {"flush at close", "close_flush"},
	summary.CloseCommit:      {"flush at close", "close_flush"},
	summary.SyncWrite:        {"synchronous write", "sync_write"},
	summary.BackgroundWrite:  {"background write", "background_write"},
	summary.BackgroundCommit: {"background write", "background_write"},
	summary.Revalidate:       {"check for changes", "revalidation"},
	summary.OpenCheck:        {"check at open", "open_check"},
	summary.UncachedCheck:    {"check with caching off", "uncached_check"},
	summary.Lookup:           {"name lookup", "lookup"},
	summary.List:             {"directory listing", "listing"},
	summary.Read:             {"read", "read"},
	summary.Copy:             {"copy on the server", "copy"},
	summary.SetAttr:          {"set attributes", "set_attributes"},
	summary.Access:           {"permission check", "permission_check"},
	summary.Remove:           {"remove or rename", "remove_or_rename"},
	summary.Lock:             {"lock", "lock"},
	summary.LockRefused:      {"lock refused", "lock_refused"},
	summary.Delegation:       {"delegation recall or return", "delegation"},
	summary.Retry:            {"retry or recovery", "try_later"},
	summary.Encrypted:        {"encrypted", "encrypted"},
	summary.Trouble:          {"error", "error_or_stall"},
	summary.Outage:           {"outage", "outage"},
	summary.OtherCall:        {"other calls", "other"},
}

// GlyphWords are the letter that a lane draws, what a legend calls it, and the key by which the HTML page colours it.
type GlyphWords struct {
	Letter string `json:"letter"`
	Label  string `json:"label"`
	Key    string `json:"key"`
}

// familyWords has the letter and the label of each family of glyphs.
var familyWords = map[summary.Glyph]struct{ letter, label string }{
	summary.Create:          {"c", "create, change or remove"},
	summary.OpenFile:        {"o", "open or close"},
	summary.CloseWrite:      {"W", "write burst (flush at close)"},
	summary.SyncWrite:       {"S", "synchronous write"},
	summary.BackgroundWrite: {"w", "background write"},
	summary.Revalidate:      {"g", "check for changes (GETATTR)"},
	summary.Lookup:          {"l", "look up or list"},
	summary.Read:            {"r", "read"},
	summary.LockRefused:     {"k", "taking or waiting for a lock"},
	summary.Trouble:         {"!", "error or retry"},
	summary.Outage:          {"#", "outage"},
	summary.OtherCall:       {"?", "other calls"},
}

// Glyphs has the words of each glyph, which are those of its family.
var Glyphs = func() (all [summary.Glyphs]GlyphWords) {
	for glyph := range summary.Glyphs {
		family := glyph.Family()
		all[glyph] = GlyphWords{familyWords[family].letter, familyWords[family].label, Works[family].Key}
	}
	return all
}()

// LegendItem explains the letter of one family.
type LegendItem struct {
	Letters string
	GlyphWords
	First summary.Glyph // the one that stands for the family
}

// Legend explains the letters of the glyphs that are used.
func Legend(used *[summary.Glyphs]bool) []LegendItem {
	var families [summary.Glyphs]bool
	for glyph := range summary.Glyphs {
		families[glyph.Family()] = families[glyph.Family()] || used[glyph]
	}
	var items []LegendItem
	for family := range summary.Glyphs {
		if families[family] {
			items = append(items, LegendItem{Glyphs[family].Letter, Glyphs[family], family})
		}
	}
	return items
}
