package config_test

import (
	"strings"
	"testing"

	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

func TestAlteredDataFiles(t *testing.T) {
	const (
		script = `resource "aws_launch_template" "t" { user_data = filebase64("${path.module}/data/f") }`
		object = `resource "aws_s3_object" "o" { content = file("${path.module}/data/f") }`
		policy = `resource "aws_iam_role_policy" "p" { policy = file("${path.module}/data/f") }`
		key    = `resource "aws_key_pair" "k" { public_key = file("${path.module}/data/f") }`
	)
	for name, c := range map[string]struct{ hcl, content, mention string }{
		"a boot script with CRLF":       {script, "#!/bin/bash\r\nset -e\r\n", ".gitattributes"},
		"an object with CRLF":           {object, "kind: Cluster\r\n", "CRLF"},
		"a key with a byte order mark":  {key, "\ufeffssh-ed25519 AAAA\n", "byte order mark"},
		"a boot script as UTF-16":       {script, "\xff\xfe#\x00", "byte order mark"},
		"CRLF on one line":              {object, "a: 1\r\nb: 2\n", "some lines"},
		"conflict markers":              {object, "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> topic\n", "conflict markers"},
		"as kOps wrote it":              {script, "#!/bin/bash\n", ""},
		"kOps's multipart user data":    {script, "Content-Type: multipart/mixed\r\nMIME-Version: 1.0\r\n\r\n#!/bin/bash\nset -e\n", ""},
		"one line with no end":          {object, "1.36.2", ""},
		"a document, where it is blank": {policy, "{\r\n}\r\n", ""},
		"a file of the user's own":      {strings.Replace(object, "data/f", "f.bat", 1), "", ""},
	} {
		findings := Files{"a.tf": c.hcl, "data/f": c.content, "f.bat": "echo\r\n"}.Load(t).AlteredFiles()
		if (len(findings) > 0) != (c.mention != "") || c.mention != "" && !strings.Contains(findings[0].Message+findings[0].Fix.String(), c.mention) {
			t.Errorf("%s: got %v", name, findings)
		}
	}
}
