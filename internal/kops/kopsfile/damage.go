package kopsfile

import (
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

var conflictMarkers = regexp.MustCompile(`(?m)^<{7}[ \r\n](?s:.*)^>{7}(\s|$)`)

// Damage names what Git or an editor has done to a file of kOps's, and completes "The file". It is empty if nothing.
// isVerbatim is for one that goes to AWS byte for byte, so that its line ends count.
func Damage(content string, isVerbatim bool) string {
	isArchive := strings.HasPrefix(content, "Content-Type: multipart/") // whose own lines end in CRLF
	switch {
	case strings.HasPrefix(content, "\x1f\x8b"):
		return ""
	case StandIn(content) != "":
		return "is " + StandIn(content)
	case strings.Contains(content, "<<<<<<<") && conflictMarkers.MatchString(content):
		return "has the conflict markers of a merge"
	case strings.HasPrefix(content, "\ufeff") || strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff"):
		return "starts with a byte order mark, as some editors save one"
	case isVerbatim && IsAllCRLF(content):
		return "has CRLF at the end of every line, as after a checkout on Windows"
	case isVerbatim && !isArchive && strings.Contains(content, "\r\n"):
		return "has CRLF at the end of some lines, as after an edit on Windows"
	default:
		return ""
	}
}

// Altered is the finding about some files with the same damage.
func Altered(damage string, files int) *diag.Finding {
	finding := diag.Errorf(diag.CodeAlteredData, "Its file under data/ %s (%s in all). Terraform would apply it byte for byte.",
		damage, words.Count(files, "file"))
	if strings.Contains(damage, "every line") {
		return finding.Advising(diag.Advise("Put this line into .gitattributes, and have kOps generate the files again:").Quoting("**/data/** -text"))
	}
	return finding.Fixf("Have kOps generate the files again, and leave them as it wrote them.")
}

// WhyOpaque says why a file with no damage cannot be read as its kind.
func WhyOpaque(content string) string {
	if _, err := (&settings.Reader{}).Read(content); err != nil {
		return err.Error()
	}
	return "it lacks what kOps writes into such a file"
}

// StandIn says what Git holds in place of a file, if it does.
func StandIn(content string) string {
	switch {
	case strings.HasPrefix(content, "version https://git-lfs.github.com/spec/"):
		return "a pointer of Git LFS"
	case strings.HasPrefix(content, "\x00GITCRYPT"):
		return "encrypted by git-crypt"
	default:
		return ""
	}
}

// IsAllCRLF reports whether a checkout has converted a file's line ends.
func IsAllCRLF(content string) bool {
	converted := strings.Count(content, "\r\n")
	return converted > 0 && converted == strings.Count(content, "\n")
}
