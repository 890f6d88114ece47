package port

import (
	"iter"
	"time"
)

// History reads directories as they are on disk, and as they were at commits. It runs nothing of theirs.
type History interface {
	// Open returns the files of a version, whose directory need not exist.
	Open(Version) (Tree, error)
	// Commits yields a version's commit and its first parents, newest first, but for those that since can reach.
	Commits(tip Version, since string) iter.Seq2[Commit, error]
	// OnlyIn returns the directories in which one version has Terraform files that another lacks.
	OnlyIn(version, other Version) ([]string, error)
	// TerraformFiles lists those in and below the directory of a version, from there. Outside a repository it has none.
	TerraformFiles(Version) ([]string, error)
	// NotInGit returns those of some files in a directory that Git has no copy of. Outside a repository, that is all.
	NotInGit(dir string, names []string) ([]string, error)
	// ReadGiven returns a file that the command line names, as it is on disk.
	ReadGiven(name string) ([]byte, error)
}

// Version is a root module's directory, on disk or at a commit.
type Version struct {
	Name   string // as a report calls it
	Dir    string // as a path on this machine
	Commit string // the whole ID; empty for what is on disk
	// Base is for what is on disk: the commit that it is compared with. What Git ignored then stays out of sight.
	Base string
}

// Tree is the files of one version. Nothing that they say leads outside their repository.
type Tree interface {
	Files
	// Ignored lists what is in the root module's directory, and is left out because Git ignores it.
	Ignored() []string
	// Given returns this version of a file that the command line names. It is nil if the version has none.
	Given(name string) ([]byte, error)
	// IsSameAt reports whether all that has been read so far is the same at another commit.
	IsSameAt(commit string) bool
	// Err returns Git's failure to give a file, which a reader may have taken for a file that is not there.
	Err() error
}

// Commit is one of Git's.
type Commit struct {
	ID      string
	Parent  string // the first; empty if there is none, or the clone lacks it
	IsCut   bool   // it has a parent, which a shallow clone lacks
	Date    time.Time
	Author  string
	Subject string
}
