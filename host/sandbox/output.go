package sandbox

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"cellarer/internal/wellformed"
	"cellarer/sdk/abi"
)

// output is what a call has produced so far.
type output struct {
	result   Result
	bytes    int
	progress int
}

// produce accounts for bytes of the result.
func (c *call) produce(bytes int) error {
	c.output.bytes += bytes
	if limit := c.module.sandbox.limits.Output; c.output.bytes > limit || len(c.output.result.Content) > maxContentParts {
		return abi.Errorf(abi.CodeLimit, "the plugin's result is larger than %d KiB or has more than %d parts", limit>>10, maxContentParts).
			WithHint("ask for less at a time")
	}
	return nil
}

// finish makes a buffer the JSON of the result.
func (c *call) finish(b buffer) (Result, error) {
	if err := c.produce(len(b.data)); err != nil {
		return Result{}, err
	}
	if !b.fromGate && !isObject(b.data) {
		return Result{}, fault("returned something that is not a JSON object")
	}
	c.output.result.JSON = b.data
	return c.output.result, nil
}

func isObject(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, " \t\r\n"), []byte("{")) && wellformed.UTF8(data)
}

// decodeObject reads an object that a module wrote.
func decodeObject(data []byte, into any) bool {
	return isObject(data) && json.Unmarshal(data, into) == nil
}

func (c *call) attachContent(data []byte) {
	c.output.result.Content = append(c.output.result.Content, abi.Content{})
	if err := c.produce(len(data)); err != nil {
		c.abort(err)
	}
	content := &c.output.result.Content[len(c.output.result.Content)-1]
	if !decodeObject(data, content) {
		c.abort(fault("attached content that is not a JSON object of the right shape"))
	}
	if problem := contentProblem(content, c.request.Kind); problem != "" {
		c.abort(fault("attached %s", problem))
	}
}

func contentProblem(content *abi.Content, kind abi.Kind) string {
	if !slices.Contains([]string{"", abi.RoleUser, abi.RoleAssistant}, content.Role) {
		return "content whose role is neither user nor assistant"
	}
	switch content.Type {
	case abi.ContentText:
	case abi.ContentImage, abi.ContentAudio:
		if content.MIMEType == "" || len(content.Data) == 0 {
			return "an image or sound without data or a MIME type"
		}
	case abi.ContentFile:
		if content.URI == "" && kind != abi.KindResource {
			return "a file without a URI"
		}
	default:
		return "content whose type is not text, image, audio or file"
	}
	return ""
}

func (c *call) ask(data []byte) {
	if err := c.produce(len(data)); err != nil {
		c.abort(err)
	}
	c.output.result.Questions = &abi.Questions{}
	if !decodeObject(data, c.output.result.Questions) {
		c.abort(fault("asked questions that are not a JSON object of the right shape"))
	}
}

// progress passes a report on, unless it could not be written as JSON or the
// call has made too many.
func (c *call) progress(done, total float64, message []byte) {
	if c.request.Progress == nil || c.output.progress >= maxProgress || !finite(done) || !finite(total) {
		return
	}
	c.output.progress++
	report := abi.Progress{Done: done, Total: total, Message: clip(message, maxProgressBytes)}
	c.wait(func() { c.request.Progress(report) })
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

var knownCodes = []abi.Code{
	abi.CodeInvalid, abi.CodeNotFound, abi.CodeForbidden, abi.CodeConflict, abi.CodeLimit,
	abi.CodeTimeout, abi.CodeScript, abi.CodePlugin, abi.CodeUnavailable,
}

// parseError reads a failure that a module reports.
func parseError(data []byte) *abi.Error {
	var failure abi.Error
	if !decodeObject(data, &failure) || failure.Message == "" {
		return fault("failed without saying why")
	}
	if !slices.Contains(knownCodes, failure.Code) {
		failure.Code = abi.CodePlugin
	}
	failure.Message, failure.Hint = clip(failure.Message, maxErrorBytes), clip(failure.Hint, maxErrorBytes)
	return &failure
}

// clip returns at most limit bytes of a module's text, as valid UTF-8.
func clip[T string | []byte](text T, limit int) string {
	return strings.ToValidUTF8(string(text[:min(len(text), limit)]), "")
}
