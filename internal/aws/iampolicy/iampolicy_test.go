package iampolicy

import (
	"fmt"
	"testing"
)

func TestCompare(t *testing.T) {
	const reads = `{"Effect": "Allow", "Action": ["s3:Get*", "s3:List*"], "Resource": "*"}`
	for after, want := range map[string]string{
		`[{"Resource": ["*"], "Effect": "Allow", "Action": "s3:List*"}, {"Effect": "Allow", "Action": "s3:Get*"}]`: "[] []",
		`{"Effect": "Allow", "Action": "s3:Get*", "Resource": "arn:aws:s3:::b/*"}`:                                 "[s3:Get* on b/*] [s3:Get* s3:List*]",
		`[` + reads + `, {"Effect": "Deny", "NotAction": "s3:*"}]`:                                                 "[deny all but s3:*] []",
		`[` + reads + `, {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"AWS": "arn:aws:iam::1:root"},
			"Condition": {"StringEquals": {"sts:ExternalId": "SECRET"}}}]`: "[sts:AssumeRole for account 1 (with conditions)] []",
	} {
		old, _ := Parse(`{"Statement": ` + reads + `}`)
		now, isPolicy := Parse(`{"Statement": ` + after + `}`)
		if added, removed := Compare(old, now); !isPolicy || fmt.Sprint(added, removed) != want {
			t.Errorf("%s: got %v and %v", after, added, removed)
		}
	}

	added, removed := Compare([]Grant{{Action: "a:B", Condition: "1"}}, []Grant{{Action: "a:B", Condition: "2"}})
	if got := fmt.Sprint(added, removed); got != "[a:B (with other conditions)] []" {
		t.Errorf("got %s", got)
	}
}
