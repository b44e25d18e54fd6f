package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/mod/module"
)

// A release sets these with the linker's -X. Other builds leave them empty.
var releaseVersion, releaseCommit string

const commitDigits = 12 // as in Go's pseudo-versions

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version and commit",
		Long:              "Print the version and commit of this program, as --version does.",
		Example:           "  nfssniff version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, err := fmt.Fprintln(command.OutOrStdout(), "nfssniff", programVersion()); err != nil {
				return failure{err}
			}
			return nil
		},
	}
}

// programVersion is what --version prints after the program's name.
func programVersion() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		build = new(debug.BuildInfo)
	}
	return fmt.Sprintf("%s, %s %s/%s", describeBuild(releaseVersion, releaseCommit, build), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// describeBuild names the version and the commit. What is not given comes from Go's record of the build.
func describeBuild(version, commit string, build *debug.BuildInfo) string {
	for _, setting := range build.Settings {
		if setting.Key == "vcs.revision" {
			commit = cmp.Or(commit, setting.Value)
		}
	}
	// A module that go install downloaded has no repository, so only its version can tell the commit.
	if revision, err := module.PseudoVersionRev(build.Main.Version); err == nil {
		commit = cmp.Or(commit, revision)
	}
	version = cmp.Or(version, strings.Trim(build.Main.Version, "v()"), "devel")
	return fmt.Sprintf("%s, commit %.*s", version, commitDigits, cmp.Or(commit, "unknown"))
}
