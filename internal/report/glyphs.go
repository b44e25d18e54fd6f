package report

import "github.com/nfssniff/nfssniff/internal/analyze/summary"

// GlyphWords are the letter of a glyph, what a legend calls it, and its name in JSON.
type GlyphWords struct {
	Letter string `json:"letter"`
	Label  string `json:"label"`
	Key    string `json:"key"`
}

// Glyphs has the words of each.
var Glyphs = [summary.Glyphs]GlyphWords{
	summary.Create:           {"n", "create", "create"},
	summary.OpenFile:         {"(", "open", "open"},
	summary.CloseFile:        {")", "close", "close"},
	summary.CloseWrite:       {"W", "flush at close", "close_flush"},
	summary.CloseCommit:      {"C", "flush at close", "close_flush"},
	summary.SyncWrite:        {"S", "synchronous write", "sync_write"},
	summary.BackgroundWrite:  {"w", "background write", "background_write"},
	summary.BackgroundCommit: {"c", "background write", "background_write"},
	summary.Revalidate:       {"g", "revalidation", "revalidation"},
	summary.OpenCheck:        {"o", "check at open", "open_check"},
	summary.UncachedCheck:    {"u", "uncached check", "uncached_check"},
	summary.Lookup:           {"l", "lookup", "lookup"},
	summary.List:             {"d", "directory listing", "listing"},
	summary.Read:             {"r", "read", "read"},
	summary.Copy:             {"=", "copy on the server", "copy"},
	summary.SetAttr:          {"a", "set attributes", "set_attributes"},
	summary.Access:           {"p", "permission check", "permission_check"},
	summary.Remove:           {"x", "remove or rename", "remove_or_rename"},
	summary.Lock:             {"k", "lock", "lock"},
	summary.LockRefused:      {"K", "lock refused", "lock_refused"},
	summary.Delegation:       {"D", "delegation recall or return", "delegation"},
	summary.Retry:            {"~", "retry or recovery", "try_later"},
	summary.Encrypted:        {"e", "encrypted", "encrypted"},
	summary.Trouble:          {"!", "error", "error_or_stall"},
	summary.Outage:           {"#", "outage", "outage"},
	summary.OtherCall:        {"?", "other calls", "other"},
}

// LegendItem explains the letters of one kind of work.
type LegendItem struct {
	Letters string
	GlyphWords
	First summary.Glyph
}

// Legend explains the glyphs that are used.
func Legend(used *[summary.Glyphs]bool) []LegendItem {
	var items []LegendItem
	for glyph, words := range Glyphs {
		switch last := len(items) - 1; {
		case !used[glyph]:
		case last >= 0 && items[last].Key == words.Key:
			items[last].Letters += " " + words.Letter
		default:
			items = append(items, LegendItem{words.Letter, words, summary.Glyph(glyph)})
		}
	}
	return items
}
