package generate

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/pinning/override"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// changesFor returns the files to write, and with nil content, those to delete.
func changesFor(checkout port.Files, present, wanted map[string][]byte) (map[string][]byte, error) {
	names, err := checkout.List(".")
	if err != nil {
		return nil, err
	}
	own, err := checkout.Read(list.Where(names, func(name string) bool {
		return !spec.IsGenerated(name) && slices.Contains([]string{".tf", ".tofu"}, path.Ext(strings.TrimSuffix(name, ".json")))
	}))
	if err != nil {
		return nil, err
	}

	changes := map[string][]byte{}
	for name, content := range wanted {
		if old, exists := present[name]; !exists || !bytes.Equal(old, content) {
			changes[name] = append([]byte{}, content...)
		}
	}
	for name := range present {
		readsIt := func(file []byte) bool { return bytes.Contains(file, []byte(name)) }
		if _, isWanted := wanted[name]; !isWanted && !slices.ContainsFunc(slices.Collect(maps.Values(own)), readsIt) {
			changes[name] = nil
		}
	}
	return changes, dropDeadPins(changes, own, slices.Concat(wanted[spec.KopsFile], wanted[spec.RecordFile]))
}

// dropDeadPins takes out those of the resources that nothing declares any more, which would stop Terraform. An etcd
// volume's stay, and so go on stopping it.
func dropDeadPins(changes map[string][]byte, own tfconfig.Files, generated []byte) error {
	pins, hasPins := own[tfconfig.OverrideFile]
	if !hasPins {
		return nil
	}
	existing, err := override.Parse(tfconfig.Files{tfconfig.OverrideFile: pins})
	if err != nil {
		return err
	}
	kept := list.Where(existing.Blocks, func(block override.Block) bool {
		address := block.Address()
		isDeclared := bytes.Contains(generated, fmt.Appendf(nil, "resource %q %q", address.Type, address.Name))
		for name, content := range own {
			isDeclared = isDeclared || !strings.Contains(name, "override.") && bytes.Contains(content, []byte(strconv.Quote(address.Name)))
		}
		return isDeclared || block.IsOfEtcd()
	})
	if len(kept) == len(existing.Blocks) {
		return nil
	}
	changes[tfconfig.OverrideFile] = override.Render(kept)[tfconfig.OverrideFile]
	return existing.Foreign.Err()
}

// requireNoLoss refuses to replace a file that was edited since it was generated, unless Git has that edit.
func requireNoLoss(history port.History, dir string, present, changes map[string][]byte) error {
	if spec.IsAsWritten(present) {
		return nil
	}
	replaced := list.Where(list.Keys(present), func(name string) bool {
		_, isReplaced := changes[name]
		return isReplaced
	})
	unsaved, err := history.NotInGit(dir, replaced)
	if err != nil || len(unsaved) == 0 {
		return err
	}
	return diag.Errorf(diag.CodeHandEdit, "The output is not as generate wrote it, and Git has no copy of %s. To generate would lose that.", words.List(unsaved, 4)).
		Fixf("Move an edit that is to last into a file of your own, such as my_override.tf. Then give Git the files, or delete them:").
		Run(shell.Other("git", "add").Operand(dir))
}
