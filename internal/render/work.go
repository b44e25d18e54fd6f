package render

import (
	"github.com/fatih/color"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
)

// look is how one kind of work is shown.
type look struct {
	letter string
	ink    ink
	label  string
	json   string
}

// Bright yellow, cyan and green are left out: they vanish on a light background.
var looks = [summary.Works]look{
	summary.Create:           {"n", color.FgGreen, "create", "create"},
	summary.OpenFile:         {"(", color.FgYellow, "open", "open"},
	summary.CloseFile:        {")", color.FgYellow, "close", "close"},
	summary.CloseWrite:       {"W", color.FgRed, "flush at close", "close_flush"},
	summary.CloseCommit:      {"C", color.FgRed, "flush at close", "close_flush"},
	summary.SyncWrite:        {"S", color.FgMagenta, "synchronous write", "sync_write"},
	summary.BackgroundWrite:  {"w", color.FgBlue, "background write", "background_write"},
	summary.BackgroundCommit: {"c", color.FgBlue, "background write", "background_write"},
	summary.Revalidate:       {"g", color.FgYellow, "revalidation", "revalidation"},
	summary.OpenCheck:        {"o", color.FgYellow, "check at open", "open_check"},
	summary.UncachedCheck:    {"u", color.FgHiMagenta, "uncached check", "uncached_check"},
	summary.Lookup:           {"l", color.FgCyan, "lookup", "lookup"},
	summary.List:             {"d", color.FgCyan, "directory listing", "listing"},
	summary.Read:             {"r", color.FgHiBlue, "read", "read"},
	summary.SetAttr:          {"a", color.FgHiBlue, "set attributes", "set_attributes"},
	summary.Access:           {"p", plain, "permission check", "permission_check"},
	summary.Remove:           {"x", color.FgGreen, "remove or rename", "remove_or_rename"},
	summary.Lock:             {"k", color.FgHiMagenta, "lock", "lock"},
	summary.LockRefused:      {"K", color.FgHiRed, "lock refused", "lock_refused"},
	summary.Delegation:       {"D", color.FgMagenta, "delegation recall or return", "delegation"},
	summary.Retry:            {"~", color.FgHiRed, "told to try later", "try_later"},
	summary.Encrypted:        {"e", plain, "encrypted", "encrypted"},
	summary.Trouble:          {"!", color.FgHiRed, "error or stall", "error_or_stall"},
	summary.OtherWork:        {"?", plain, "other calls", "other"},
}
