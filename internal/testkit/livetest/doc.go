// Package livetest holds the end-to-end tests of `nfssniff live` and
// `nfssniff names`. They run the built program against real clients and servers,
// in network namespaces of their own, and so need Linux and root.
package livetest
