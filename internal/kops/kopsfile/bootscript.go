package kopsfile

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// BootScript is the user data of a group: it fetches nodeup, and tells it where the node's configuration is.
type BootScript struct {
	Nodeup     string // its version, which may be shown
	ConfigHash string // of the node configuration; nodeup stops on any other
	// A node fetches that from the state store at ConfigBase, or else from one of the ConfigServers.
	ConfigBase    string
	ConfigServers []string
	APIAddresses  []string // for a cluster that has no DNS
	Trusted       []string // the IDs of the authorities that it accepts of a ConfigServer
	// Spec is the part of the cluster's spec that kOps up to 1.27 put here.
	Spec *settings.Tree
	// NodeConfig is set for kOps up to 1.21, which had no file for it.
	NodeConfig *NodeConfig

	Script     Digest // of all that is not read above
	Additional Digest // of additionalUserData
}

// maxUnpacked bounds what a gzip stream may hold. EC2 takes 16 KiB of user data.
const maxUnpacked = 1 << 20

var (
	hereDocument   = regexp.MustCompile(`(?ms)^cat > conf/(\w+)\.yaml << '__EOF_\w+'\n(.*?)^__EOF_\w+$`)
	packedDocument = regexp.MustCompile(`(?m)^echo "([A-Za-z0-9+/=]+)" \| base64 -d \| gzip -d > conf/(\w+)\.yaml$`)
	nodeupLine     = regexp.MustCompile(`(?m)^NODEUP_(URL|HASH)\w*=.*$`)
	nodeupVersion  = regexp.MustCompile(`(?m)^NODEUP_URL\w*=\S*?/kops/(?:releases/download/)?([^/\s]+)/`)
)

// ReadBootScript reads user data that is a script or a MIME archive, either of which may be gzipped.
func ReadBootScript(content string) (BootScript, bool) {
	if strings.HasPrefix(content, "\x1f\x8b") {
		content = gunzip(content)
	}
	if len(content) > maxUnpacked {
		return BootScript{}, false
	}
	script, additional := splitArchive(withUnixLines(content))

	files := map[string]string{}
	for _, found := range hereDocument.FindAllStringSubmatch(script, 3) {
		files[found[1]] = found[2]
	}
	for _, found := range packedDocument.FindAllStringSubmatch(script, 3) {
		packed, _ := base64.StdEncoding.DecodeString(found[1])
		files[found[2]] = gunzip(string(packed))
	}
	environment := document(files["kube_env"])
	server := environment.At("ConfigServer")
	boot := BootScript{
		ConfigHash:    environment.At("NodeupConfigHash").Text(),
		ConfigBase:    environment.At("ConfigBase").Text(),
		ConfigServers: server.At("servers").Texts(),
		APIAddresses:  environment.At("APIServerIPs").Texts(),
		Trusted:       idsIn(server.At("CACertificates").Text()),
		Spec:          document(files["cluster_spec"]),
		Additional:    digestOf(additional),
	}
	if single := server.At("server").Text(); single != "" {
		boot.ConfigServers = []string{single}
	}
	if found := nodeupVersion.FindStringSubmatch(script); found != nil {
		boot.Nodeup = Version(found[1])
	}
	if config, isThere := nodeConfigIn(environment); isThere {
		boot.NodeConfig = &config
	}

	rest := packedDocument.ReplaceAllString(hereDocument.ReplaceAllString(script, ""), "")
	boot.Script = digestOf(rest + files["ig_spec"] + fmt.Sprint(unreadOf(environment)))
	return boot, environment != nil && nodeupLine.MatchString(script)
}

// Unpacked returns user data with all that kOps has compressed in it written out.
func Unpacked(content string) string {
	if strings.HasPrefix(content, "\x1f\x8b") {
		content = gunzip(content)
	}
	return packedDocument.ReplaceAllStringFunc(withUnixLines(content), func(line string) string {
		packed, _ := base64.StdEncoding.DecodeString(packedDocument.FindStringSubmatch(line)[1])
		return gunzip(string(packed))
	})
}

// unreadOf returns the plain settings of kube_env.yaml that no field has, so that a change of one still shows.
func unreadOf(environment *settings.Tree) []string {
	var unread []string
	for _, key := range environment.Keys() {
		if key != "NodeupConfigHash" && key != "ConfigBase" && environment.At(key).Text() != "" {
			unread = append(unread, key, environment.At(key).Text())
		}
	}
	return unread
}

// gunzip is empty for a stream that is damaged or too large.
func gunzip(packed string) string {
	reader, err := gzip.NewReader(strings.NewReader(packed))
	if err != nil {
		return ""
	}
	unpacked, err := io.ReadAll(io.LimitReader(reader, maxUnpacked+1))
	if err != nil || len(unpacked) > maxUnpacked {
		return ""
	}
	return string(unpacked)
}

// splitArchive returns kOps's own script, and all other parts of a MIME archive. Anything else is the script itself.
func splitArchive(content string) (script, additional string) {
	message, err := mail.ReadMessage(strings.NewReader(content))
	if err != nil {
		return content, ""
	}
	_, parameters, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	if parameters["boundary"] == "" {
		return content, ""
	}
	var others strings.Builder
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return script, others.String()
		} else if err != nil {
			return "", ""
		}
		body, err := io.ReadAll(part)
		switch {
		case err != nil:
			return "", ""
		case part.FileName() == "nodeup.sh" && script == "":
			script = string(body)
		default:
			fmt.Fprintf(&others, "%v\n%s\n", part.Header, body)
		}
	}
}
