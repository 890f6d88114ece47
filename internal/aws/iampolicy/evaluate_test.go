package iampolicy

import "testing"

func TestEvaluate(t *testing.T) {
	attach := Request{Action: "ec2:AttachVolume", Resource: "arn:aws:ec2:*:*:volume/*", Tags: map[string]string{"Cluster": "a"}}
	attach.Context = map[string]string{"kms:grantisforawsresource": "true"}
	const anything = `"Action": "*", "Resource": "*"`
	for statement, want := range map[string]Answer{
		anything: Yes,
		`"Action": "EC2:attach*", "Resource": "*"`:                                                  Yes,
		`"Action": "ec2:Attach?olume", "Resource": "*"`:                                             Yes,
		`"Action": "s3:*", "Resource": "*"`:                                                         No,
		`"NotAction": "ec2:*", "Resource": "*"`:                                                     No,
		`"NotAction": "s3:*", "Resource": "*"`:                                                      Yes,
		`"Action": "*", "Resource": "arn:aws-cn:ec2:*:*:volume/*"`:                                  Yes,
		`"Action": "*", "Resource": "arn:aws:ec2:*:*:instance/*"`:                                   No,
		`"Action": "*", "Resource": "arn:aws:ec2:*:*:volume/vol-1"`:                                 Maybe,
		`"Action": "*", "NotResource": "arn:aws:ec2:eu-west-1:*:*"`:                                 Maybe,
		anything + `, "Condition": {"StringEquals": {"aws:ResourceTag/Cluster": "a"}}`:              Yes,
		anything + `, "Condition": {"StringEquals": {"ec2:ResourceTag/Cluster": "b"}}`:              No,
		anything + `, "Condition": {"StringNotLike": {"aws:ResourceTag/Team": "*"}}`:                Yes,
		anything + `, "Condition": {"StringEquals": {"aws:ResourceTag/Cluster": "${x:y}"}}`:         Maybe,
		anything + `, "Condition": {"Bool": {"aws:SecureTransport": "false"}}`:                      Maybe,
		anything + `, "Condition": {"Bool": {"kms:GrantIsForAWSResource": "true"}}`:                 Yes,
		anything + `, "Condition": {"Bool": {"kms:GrantIsForAWSResource": true}}`:                   Yes,
		anything + `, "Condition": {"BoolIfExists": {"kms:GrantIsForAWSResource": [false]}}`:        No,
		anything + `, "Condition": {"StringEqualsIfExists": {"aws:ResourceTag/Team": "x"}}`:         Yes,
		anything + `, "Condition": {"StringNotEqualsIgnoreCase": {"aws:ResourceTag/Cluster": "A"}}`: No,
		anything + `, "Condition": {"NumericEquals": {"aws:ResourceTag/Cluster": 1}}`:               Maybe,
	} {
		allows, _ := Evaluate(`{"Statement": {"Effect": "Allow", `+statement+`}}`, attach)
		_, denies := Evaluate(`{"Statement": [{"Effect": "Deny", `+statement+`}]}`, attach)
		if allows != want || denies != want {
			t.Errorf("%s: allows %d and denies %d, want %d", statement, allows, denies, want)
		}
	}

	if allows, denies := Evaluate("not JSON", attach); allows != Maybe || denies != Maybe {
		t.Errorf("what is no policy allows %d and denies %d", allows, denies)
	}
}
