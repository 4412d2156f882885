package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var languageSamples = map[string]struct {
	sentence, kept string // a negation is among the words kept
	inflections    string // of one word
}{
	"dutch":      {"Hallo, mijn printer werkt niet, alvast bedankt", "printer werkt niet", "betaling betalingen"},
	"english":    {"Hello, my printer is not working, thanks", "printer not working", "payment payments"},
	"french":     {"Bonjour, l'imprimante ne marche pas, merci", "imprimante ne marche pas", "paiement paiements"},
	"german":     {"Hallo, mein Drucker geht nicht, viele GRÜSSE", "drucker geht nicht", "Rückzahlung Rückzahlungen"},
	"hungarian":  {"Szia, a nyomtató nem működik, köszönöm", "nyomtató nem működik", "fizetés fizetések"},
	"italian":    {"Salve, la mia stampante non funziona, grazie", "stampante non funziona", "pagamento pagamenti"},
	"norwegian":  {"Hei, skriveren min virker ikke, takk", "skriveren virker ikke", "betaling betalingen betalinger"},
	"portuguese": {"Olá, a minha impressora não funciona, obrigado", "impressora não funciona", "pagamento pagamentos"},
	"russian":    {"Здравствуйте, мой принтер не работает, спасибо", "принтер не работает", "оплата оплаты оплату"},
	"spanish":    {"Hola, mi impresora no funciona, gracias", "impresora no funciona", "factura facturas"},
	"swedish":    {"Hej, min skrivare fungerar inte, tack", "skrivare fungerar inte", "betalning betalningen betalningar"},
}

func TestEveryLanguageStemsAndDropsFiller(t *testing.T) {
	for _, name := range Languages() {
		if name == "none" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			sample, ok := languageSamples[name]
			require.True(t, ok, "the language has no sample")
			analyzer, err := NewAnalyzer(Options{Language: name})
			require.NoError(t, err)
			spellings := func(text string) (words []string) {
				var doc Document
				require.NoError(t, analyzer.Analyze(&doc, nil, []byte(text)))
				for _, term := range doc.Terms {
					words = append(words, term.Spelling)
				}
				return words
			}
			assert.Equal(t, strings.Fields(sample.kept), spellings(sample.sentence))
			assert.Len(t, spellings(sample.inflections), 1)
			// An entry that the tokeniser cuts or normalises would never match.
			assert.Empty(t, spellings(strings.Join(stopList(name), " ")))
		})
	}
}

// Mail comes in any language, whatever the setting, and a panic would end the process.
func TestStemmersTakeAnyWord(t *testing.T) {
	letters := []rune("aeiouyjnstrdlgmkcqáéíóöőüűåäøãõçèëïßаеиоуыяйнстьвшё語1\u0301")
	random := rand.New(rand.NewPCG(1, 2))
	for name, language := range languages {
		words := stopList(name)
		for range 3000 {
			word := make([]rune, 1+random.IntN(7))
			for i := range word {
				word[i] = letters[random.IntN(len(letters))]
			}
			words = append(words, string(word))
		}
		for _, word := range words {
			require.NotPanics(t, func() { language.stem(word) }, "%s: %q", name, word)
		}
	}
}
