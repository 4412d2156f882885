package plugin

import (
	"errors"
	"path/filepath"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/text"
)

const (
	fieldLanguage      = "language"
	fieldStopWords     = "stop_words"
	fieldMask          = "mask"
	fieldWordVectors   = "word_vectors"
	fieldKeepTitles    = "keep_titles"
	fieldMinEventSize  = "min_event_size"
	fieldMaxIDs        = "max_ids"
	fieldMaxPartitions = "max_partitions"
)

func languageFields() []*service.ConfigField {
	return []*service.ConfigField{
		choiceField(fieldLanguage, text.Languages(),
			"The stemmer and stop list; `none` has neither. Chinese, Japanese and Thai need no setting. "+
				"The default is `english`, or `none` under `preset: logs`. A stored model keeps its language for life.").Optional(),
		service.NewStringListField(fieldStopWords).
			Description("Words to ignore, in every inflection, besides the language's own.").
			Example([]string{"acme", "ticket"}).Optional(),
		service.NewBoolField(fieldMask).
			Description("Keep e-mail addresses, URL paths and queries, long numbers (five digits in a word, or seven in groups) and values such as that of `password=` or `token=` out of the model. The default is true.").
			Advanced().Optional(),
	}
}

func parseLanguage(conf *service.ParsedConfig, language *string, stopWords *[]string, mask *bool) error {
	return errors.Join(
		optional(conf.FieldString, conf, language, fieldLanguage),
		optional(conf.FieldStringList, conf, stopWords, fieldStopWords),
		optional(conf.FieldBool, conf, mask, fieldMask),
	)
}

func modelFields() []*service.ConfigField {
	return []*service.ConfigField{
		service.NewStringField(fieldWordVectors).
			Description("A fastText, word2vec or GloVe text file, which may be gzipped. Its vectors are mixed into topics and routes. " +
				"They help on short everyday language and hurt on news and technical text.").
			Example("glove.6B.100d.txt.gz").Optional(),
		service.NewBoolField(fieldKeepTitles).
			Description("Store the shortened, masked titles of each node's last messages, for the dashboard and reports. The default is true.").
			Advanced().Optional(),
		rangedField(service.NewIntField(fieldMinEventSize), fieldMinEventSize, model.MinEventSizeRange,
			"How many messages, or distinct `reporter`s, a new topic or a spike needs before it raises an event. The default is 5.").Advanced().Optional(),
		rangedField(service.NewIntField(fieldMaxIDs), fieldMaxIDs, model.MaxIDsRange,
			"How many of the last messages are known again when they are redelivered. The default is 100000.").Advanced().Optional(),
		rangedField(service.NewIntField(fieldMaxPartitions), fieldMaxPartitions, model.MaxPartitionsRange,
			"The most partitions; a message of one more passes with an error. The default is 10000.").Advanced().Optional(),
	}
}

// parseSettings returns the model's settings.
func parseSettings(conf *service.ParsedConfig) (s model.Settings, err error) {
	preset := "default"
	if err := optional(conf.FieldString, conf, &preset, fieldPreset); err != nil {
		return s, err
	}
	if s, err = model.Defaults(preset); err != nil {
		return s, err
	}
	err = overrideSettings(conf, &s)
	if err == nil && s.WordVectors != "" {
		s.WordVectors, err = filepath.Abs(s.WordVectors) // commands read the state from other directories
	}
	return s, errors.Join(err, s.Check())
}

func overrideSettings(conf *service.ParsedConfig, s *model.Settings) error {
	return errors.Join(
		parseTuning(conf, &s.Tuning),
		parseLanguage(conf, &s.Language, &s.StopWords, &s.Mask),
		optional(conf.FieldString, conf, &s.WordVectors, fieldWordVectors),
		optional(conf.FieldFloat, conf, &s.MinRouteConfidence, fieldMinRouteConfidence),
		optional(conf.FieldString, conf, &s.FallbackRoute, fieldFallbackRoute),
		optional(conf.FieldBool, conf, &s.Titles, fieldKeepTitles),
		optional(conf.FieldInt, conf, &s.MinEventSize, fieldMinEventSize),
		optional(conf.FieldInt, conf, &s.MaxIDs, fieldMaxIDs),
		optional(conf.FieldInt, conf, &s.MaxPartitions, fieldMaxPartitions),
	)
}

// statesSettings reports whether conf has a field of the model, other than those that are fixed
// for its life. Such a field differs from its default or from zero, so it changes one of the two.
func statesSettings(conf *service.ParsedConfig, parsed model.Settings) bool {
	defaults, _ := model.Defaults(parsed.Tuning.Preset) // parsed is checked
	defaults.Language = parsed.Language
	zero := model.Settings{Language: parsed.Language}
	stated := zero
	_ = overrideSettings(conf, &stated)
	return len(parsed.Routes) > 0 || !parsed.Equal(defaults) || !stated.Equal(zero)
}

// keepLimits gives s the stored value of each setting that conf leaves out and whose default
// could drop what is stored, or store what was kept out.
func keepLimits(conf *service.ParsedConfig, s *model.Settings, stored model.Settings) {
	for name, keep := range map[string]func(){
		fieldMaxNodes:      func() { s.Tuning.MaxNodes = stored.Tuning.MaxNodes },
		fieldMaxLexicon:    func() { s.Tuning.MaxLexicon = stored.Tuning.MaxLexicon },
		fieldMaxIDs:        func() { s.MaxIDs = stored.MaxIDs },
		fieldMaxPartitions: func() { s.MaxPartitions = stored.MaxPartitions },
		fieldKeepTitles:    func() { s.Titles = stored.Titles },
	} {
		if !conf.Contains(name) {
			keep()
		}
	}
}
