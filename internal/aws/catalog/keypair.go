package catalog

import (
	"bytes"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

var keyPair = &Kind{
	Type: "aws_key_pair", Identity: "name", ImportID: "NAME",
	Replacing: "key_name key_name_prefix public_key",
	Canonical: map[string]func(string) string{"public_key": strings.TrimSpace},
	NamedBy:   "key_name",
	Find:      findByName("key_name"),
	Files:     []addrs.Path{"public_key"},
	Fills: []Fillable{{
		Attribute: "public_key",
		Evidence:  "equal to the live public key",
		Verify:    verifyKey,
		Mismatch:  keyDiffers,
	}},
	Shown: strings.Fields("key_name key_name_prefix key_pair_id key_type fingerprint"),
	Lists: of("ec2", "DescribeKeyPairs"),
}

// verifyKey compares the keys themselves; their comments do not count.
func verifyKey(declared string, live Live) (string, bool) {
	ours, theirs := parseKey(declared), parseKey(live.Object.Text("public_key"))
	same := ours != nil && theirs != nil && bytes.Equal(ours.Marshal(), theirs.Marshal())
	return strings.TrimSpace(declared), same
}

func keyDiffers(declared string, live Live) *diag.Finding {
	return diag.Errorf(diag.CodeKeyDiffers, "Terraform would replace it: public_key is %s in AWS and %s in the configuration.",
		fingerprint(live.Object.Text("public_key")), fingerprint(declared)).
		Fixf("Generate the configuration with the key that the cluster has (`kops get sshpublickeys`), " +
			"and leave data/ as kOps wrote it.")
}

func parseKey(text string) ssh.PublicKey {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(text))
	if err != nil {
		return nil
	}
	return key
}

func fingerprint(text string) string {
	if key := parseKey(text); key != nil {
		return ssh.FingerprintSHA256(key)
	}
	return "not a readable OpenSSH key"
}
