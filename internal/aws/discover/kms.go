package discover

import (
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/aws/cloud"
)

var keyListers = map[string]lister{catalog.EncryptionKeys: each((*clients).key)}

func (c *clients) key(ctx context.Context, scope cloud.Scope) ([]cloud.Object, error) {
	answer, err := c.kms.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &scope.Name})
	if err != nil || answer.KeyMetadata == nil {
		return nil, unless(err, "NotFoundException")
	}
	// A multi-region key is "Updating" while its primary region changes, and works all the while.
	state := answer.KeyMetadata.KeyState
	isEnabled := state == types.KeyStateEnabled || state == types.KeyStateUpdating
	return []cloud.Object{named(&scope.Name, texts{"is_enabled": strconv.FormatBool(isEnabled)})}, nil
}
