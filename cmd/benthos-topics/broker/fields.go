package broker

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	// A lint rule is parsed when its spec is built, so parse_duration must be registered by then.
	_ "github.com/redpanda-data/benthos/v4/public/components/pure"
	"github.com/redpanda-data/benthos/v4/public/service"
)

// IntRange is an integer field with bounds that lint and start-up both check.
type IntRange struct {
	Name              string
	Min, Max, Default int
}

// Field returns the field's spec.
func (r IntRange) Field(description string) *service.ConfigField {
	return service.NewIntField(r.Name).
		Description(fmt.Sprintf("%s From %d to %d.", description, r.Min, r.Max)).
		Default(r.Default).
		LintRule(fmt.Sprintf(`root = if this < %d || this > %d { [%q.format(this)] }`, r.Min, r.Max, r.complaint()))
}

// Read returns the field's value.
func (r IntRange) Read(conf *service.ParsedConfig) (int, error) {
	n, err := conf.FieldInt(r.Name)
	if err == nil && (n < r.Min || n > r.Max) {
		err = fmt.Errorf(r.complaint(), n)
	}
	return n, err
}

func (r IntRange) complaint() string {
	return fmt.Sprintf("%s is %%v, but must be from %d to %d", r.Name, r.Min, r.Max)
}

// Duration is a duration field with a minimum that lint and start-up both check.
type Duration struct {
	Name string
	Min  time.Duration
}

// Field returns the field's spec.
func (d Duration) Field(description string) *service.ConfigField {
	return service.NewDurationField(d.Name).
		Description(fmt.Sprintf("%s At least %v.", description, d.Min)).
		LintRule(fmt.Sprintf(`root = if this.parse_duration().catch(-1) < %d { [%q.format(this)] }`, d.Min, d.complaint()))
}

// Read returns the field's value.
func (d Duration) Read(conf *service.ParsedConfig) (time.Duration, error) {
	value, err := conf.FieldDuration(d.Name)
	if err != nil || value < d.Min {
		text, _ := conf.FieldString(d.Name)
		return 0, fmt.Errorf(d.complaint(), text)
	}
	return value, nil
}

func (d Duration) complaint() string {
	return fmt.Sprintf("%s is %%q, but must be a duration of at least %v, in units of ms, s, m or h", d.Name, d.Min)
}

// Pattern is a string field with a form that lint and start-up both check.
type Pattern struct {
	Name    string
	Form    *regexp.Regexp
	Allowed string // Form in words
}

// Field returns the field's spec.
func (p Pattern) Field(description string) *service.ConfigField {
	return service.NewStringField(p.Name).Description(description).LintRule(p.rule())
}

// ListField returns the spec of a list of one or more such strings.
func (p Pattern) ListField(description string) *service.ConfigField {
	return service.NewStringListField(p.Name).Description(description).
		LintRule(fmt.Sprintf(`root = if this == [] { [%q] }`, p.emptyComplaint()) + "\n" + p.rule())
}

// Read returns the field's value.
func (p Pattern) Read(conf *service.ParsedConfig) (string, error) {
	value, err := conf.FieldString(p.Name)
	if err != nil {
		return "", err
	}
	return value, p.Check(value)
}

// ReadList returns the values of a ListField.
func (p Pattern) ReadList(conf *service.ParsedConfig) ([]string, error) {
	values, err := conf.FieldStringList(p.Name)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return nil, errors.New(p.emptyComplaint())
	}
	for _, value := range values {
		if err := p.Check(value); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Check returns an error unless value has the form.
func (p Pattern) Check(value string) error {
	if !p.Form.MatchString(value) {
		return fmt.Errorf(p.complaint(), value)
	}
	return nil
}

// The host runs a list's rule on the list and then on each item.
func (p Pattern) rule() string {
	return fmt.Sprintf(`root = if this.type() == "string" && !this.re_match(%q) { [%q.format(this)] }`, p.Form, p.complaint())
}

func (p Pattern) complaint() string { return p.Name + " has %.300q, but must be " + p.Allowed }

func (p Pattern) emptyComplaint() string { return p.Name + " is empty, but needs at least one entry" }

// BatchSize is the field that bounds an input's batches.
var BatchSize = IntRange{Name: "batch_size", Min: 1, Max: 10000, Default: 256}

// BatchSizeField returns the spec of BatchSize.
func BatchSizeField() *service.ConfigField {
	return BatchSize.Field("The most messages in a batch. The input never waits for a batch to fill.").Advanced()
}

const (
	fieldMetadata = "metadata"
	fieldBatching = "batching"
)

var maxInFlight = IntRange{Name: "max_in_flight", Min: 1, Max: 1024, Default: 1}

// OutputFields returns the fields that both outputs have.
func OutputFields() []*service.ConfigField {
	return []*service.ConfigField{
		service.NewMetadataExcludeFilterField(fieldMetadata).
			Description("Metadata to leave out of the headers.").Advanced(),
		maxInFlight.Field("How many batches are sent at once. More than one is faster on a distant broker, but can reorder them."),
		service.NewBatchPolicyField(fieldBatching),
	}
}

// MustRegisterOutput registers an output whose spec has the OutputFields.
func MustRegisterOutput[O service.BatchOutput](name string, spec *service.ConfigSpec,
	build func(*service.ParsedConfig, *service.MetadataExcludeFilter, *service.Logger) (O, error),
) {
	service.MustRegisterBatchOutput(name, spec, func(conf *service.ParsedConfig, res *service.Resources) (
		out service.BatchOutput, policy service.BatchPolicy, inFlight int, err error,
	) {
		filter, filterErr := conf.FieldMetadataExcludeFilter(fieldMetadata)
		policy, policyErr := conf.FieldBatchPolicy(fieldBatching)
		inFlight, inFlightErr := maxInFlight.Read(conf)
		if err = errors.Join(filterErr, policyErr, inFlightErr); err == nil {
			out, err = build(conf, filter, res.Logger())
		}
		return out, policy, inFlight, err
	})
}
