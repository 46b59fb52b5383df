package kubelet

import (
	// A digest parses only if its algorithm is linked.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"errors"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkImage parses an image's name as the kubelet does.
func (p pod) checkImage(image *tree.Node) {
	if !image.Is(tree.String) || image.Text == "" {
		return
	}
	_, err := reference.ParseNormalizedNamed(image.Text)
	if err == nil {
		return
	}
	if isPlaceholder(image.Text) {
		p.log.Warn(code.Image, image.Pos, "%s: the image %q looks like a placeholder, and the kubelet cannot parse it as it is", p, image.Text).
			Hint("fill it in before the deploy; if a script does that, silence %s", code.Image)
		return
	}
	add := p.fail
	// A part that is blank by default is one that an install must set.
	if p.byDefaults && (strings.Trim(image.Text, ":/@") != image.Text || strings.Contains(image.Text, "/:")) {
		add = p.log.Warn
	}
	add(code.Image, image.Pos, "%s: the kubelet cannot parse the image %q: %s", p, image.Text, explainImage(image.Text, err)).
		Hint("write it like registry.example.com/team/app:1.2")
}

// isPlaceholder reports whether a name is meant for another tool to replace, as $IMAGE, IMAGE_NAME and ko://pkg are.
func isPlaceholder(image string) bool {
	name, _, _ := strings.Cut(image, ":")
	isUpper := func(part string) bool { return part == strings.ToUpper(part) && part != strings.ToLower(part) }
	isFailedTemplate := strings.Contains(image, "<nil>") || strings.Contains(image, "<no value>") || strings.Contains(image, "%!")
	hasMark := strings.ContainsAny(image, "${<%") || strings.HasPrefix(image, "ko://") || strings.HasPrefix(image, "__")
	return !isFailedTemplate && (hasMark || slices.ContainsFunc(strings.Split(name, "/"), isUpper))
}

func explainImage(image string, err error) string {
	name, _, hasDigest := strings.Cut(image, "@")
	repository, tag, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	switch {
	case strings.Contains(image, "://"):
		return "it has a scheme"
	case strings.ContainsAny(image, " \t\n"):
		return "it holds a space"
	case repository == "":
		return "it has no repository"
	case strings.HasPrefix(image, "/") || strings.Contains(image, "//"):
		return "a part of its path is empty"
	case strings.HasSuffix(name, ":"):
		return "its tag is empty"
	case strings.Contains(tag, ":"):
		return "it has two tags"
	case strings.Contains(tag, "+"):
		return "a tag cannot hold +"
	case strings.Contains(err.Error(), "lowercase"):
		return "its repository must be in lower case"
	case hasDigest && isImage(name):
		return "its digest is not sha256: and 64 hex digits"
	case errors.Is(err, reference.ErrReferenceInvalidFormat):
		return "it is not of the form repository:tag"
	}
	return err.Error()
}

func isImage(name string) bool {
	_, err := reference.ParseNormalizedNamed(name)
	return err == nil
}
