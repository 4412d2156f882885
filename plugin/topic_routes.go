package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/records"
	"github.com/benthos-topics/benthos-topics/internal/route"
)

const (
	fieldRoutes             = "routes"
	fieldRouteExamples      = "examples"
	fieldRoutesFile         = "routes_file"
	fieldRoutesPath         = "path"
	fieldRoutesLabel        = "label"
	fieldRoutesEncoding     = "encoding"
	fieldMinRouteConfidence = "min_route_confidence"
	fieldFallbackRoute      = "fallback_route"
)

var defaultLabelFields = []string{"route", "queue", "label", "category"}

func routeFields() []*service.ConfigField {
	return []*service.ConfigField{
		service.NewObjectListField(fieldRoutes,
			service.NewStringField(fieldName).Description("The value of `topic_route`."),
			service.NewStringListField(fieldRouteExamples).Description("Texts that belong in the route. A few will do; ten or more are better."),
		).Description("Named queues. They are never merged or evicted, and topics are found beside them. A change takes effect on restart, and keeps what `feedback` has taught.").
			LintRule(`root = this.(routes -> routes.map_each(r -> match {
				r.name.or("") == "" => "routes: a route has no name",
				r.examples.or([]).length() == 0 => "routes: route %q needs an example".format(r.name.string()),
				routes.filter(other -> other.name == r.name).length() > 1 => "routes: two routes are named %q".format(r.name.string()),
				_ => deleted(),
			})).unique().catch([])`).
			Optional(),
		service.NewObjectField(fieldRoutesFile,
			service.NewStringField(fieldRoutesPath).Description("A file that the `records` scanner can read. Its text is found as that of messages is."),
			service.NewStringField(fieldRoutesLabel).
				Description("The field that names a record's route. The default is the first there is of "+strings.Join(defaultLabelFields, ", ")+".").Optional(),
			choiceField(fieldRoutesEncoding, records.Encodings, "The file's encoding, if it has no byte-order mark.").Default("utf-8"),
		).Description("Labelled records, such as an export of past tickets, as more routes and examples.").Optional(),
		rangedField(service.NewFloatField(fieldMinRouteConfidence), fieldMinRouteConfidence, model.ConfidenceRange,
			fmt.Sprintf("A message whose best route is less likely than this to be right goes to the fallback. The default is %v.", route.DefaultMinConfidence)).Optional(),
		service.NewStringField(fieldFallbackRoute).Description("The route of empty messages, and of those that fit no route. The default is `fallback`.").Optional(),
	}
}

func parseRoutes(conf *service.ParsedConfig, text *textSource, log *service.Logger) ([]model.Route, error) {
	var listed []*service.ParsedConfig
	if err := optional(conf.FieldObjectList, conf, &listed, fieldRoutes); err != nil {
		return nil, err
	}
	routes := make([]model.Route, len(listed))
	for i, item := range listed {
		var examples []string
		err := errors.Join(optional(item.FieldString, item, &routes[i].Name, fieldName), optional(item.FieldStringList, item, &examples, fieldRouteExamples))
		if err != nil {
			return nil, err
		}
		for _, example := range examples {
			routes[i].Examples = append(routes[i].Examples, model.Example{Body: []byte(example)})
		}
	}
	if !conf.Contains(fieldRoutesFile) {
		return routes, nil
	}
	routes, err := readRoutesFile(conf.Namespace(fieldRoutesFile), text, routes, log)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fieldRoutesFile, err)
	}
	return routes, nil
}

// readRoutesFile adds a file's records to routes. It passes over those without a label, and says so.
func readRoutesFile(conf *service.ParsedConfig, text *textSource, routes []model.Route, log *service.Logger) ([]model.Route, error) {
	var path, label, encodingName string
	if err := errors.Join(
		optional(conf.FieldString, conf, &path, fieldRoutesPath), optional(conf.FieldString, conf, &label, fieldRoutesLabel),
		optional(conf.FieldString, conf, &encodingName, fieldRoutesEncoding),
	); err != nil {
		return nil, err
	}
	encoding, err := records.ParseEncoding(encodingName)
	if err != nil {
		return nil, err
	}
	labels := defaultLabelFields
	if label != "" {
		labels = []string{label}
	}

	var in record
	labelled, unlabelled := 0, 0
	for r := range records.ReadFile(path, records.Options{Encoding: encoding, Columns: slices.Concat(labels, text.fields)}) {
		if r.Err != nil {
			return nil, r.Err
		}
		name, example, err := readExample(&in, r.Data, text, labels)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", records.Position(path, r.Line), err)
		}
		if name == "" {
			unlabelled++
			continue
		}
		i := slices.IndexFunc(routes, func(r model.Route) bool { return r.Name == name })
		if i < 0 {
			if i, routes = len(routes), append(routes, model.Route{Name: name}); len(routes) > route.MaxRoutes {
				return nil, fmt.Errorf("%s has more than %d labels, which is the limit", path, route.MaxRoutes)
			}
		}
		routes[i].Examples = append(routes[i].Examples, example)
		labelled++
	}
	if labelled == 0 {
		return nil, fmt.Errorf("no record of %s has a label in %s; its fields are %s; name one in label", path, strings.Join(labels, ", "), in.keys())
	}
	if unlabelled > 0 {
		log.Warnf("%s: %d records of %s have no label, and are not used", fieldRoutesFile, unlabelled, path)
	}
	return routes, nil
}

func readExample(in *record, data []byte, text *textSource, labels []string) (name string, example model.Example, err error) {
	if err := in.open(service.NewMessage(data)); err != nil {
		return "", example, err
	}
	// An empty cell must not hand over to another column, which holds other kinds of label.
	if i := slices.IndexFunc(labels, func(label string) bool { return len(in.find(label)) > 0 }); i >= 0 {
		name = strings.TrimSpace(reference{path: labels[i]}.text(in))
	}
	if name != "" {
		example.Title, example.Body, err = text.read(in, new([]byte))
	}
	return name, example, err
}
