package mail

import (
	"slices"
	"strings"
	"unicode"
)

var (
	// A legal notice speaks of the message itself, and uses several stock terms.
	selfReferences = []string{
		"this e-mail", "this email", "this message", "this communication", "this transmission", "this electronic", "this mail",
		"diese e-mail", "dieser e-mail", "diese nachricht", "diese mail", "ce message", "ce courriel", "cet e-mail",
		"este mensaje", "este correo", "questo messaggio", "questa e-mail", "esta mensagem", "este e-mail",
		"dit bericht", "deze e-mail", "本邮件",
	}
	legalTerms = []string{
		"confidential", "privileged", "intended recipient", "intended only", "intended solely", "intended for", "addressee",
		"in error", "prohibited", "unauthori", "notify the sender", "disclos", "disclaimer", "liability", "virus",
		"vertraulich", "adressat", "irrtümlich", "nicht gestattet", "unbefugt",
		"confidentiel", "destinat", "par erreur", "interdit", "confidencial", "por error", "prohibid", "proibid", "por engano",
		"riservat", "per errore", "vietat", "vertrouwelijk", "geadresseerde", "保密", "收件人",
	}
	// It also names its parties. "This email address was charged in error" names none.
	legalParties = []string{
		"recipient", "addressee", "sender", "intended", "if you", "privileged", "liability", "disclaimer",
		"adressat", "empfänger", "absender", "wenn sie", "destinat", "expéditeur", "si vous", "remitente", "mittente", "remetente",
		"geadresseerde", "afzender", "bestemd", "收件人",
	}
	// A company's notice never says "I"; a customer who writes about one does.
	firstPerson = []string{
		" i ", " i'", " i’", " my ", " ich ", " mein", " je ", " j'", " j’", " ik ",
		" we received ", " we got ", " remove me ", " remove us ",
	}

	deviceLines = []string{
		"sent from my i", "sent from my samsung", "sent from my android", "sent from my blackberry", "sent from my galaxy",
		"sent from my phone", "sent from my mobile", "sent from outlook", "sent from mail for", "sent from yahoo",
		"sent with proton", "get outlook for", "von meinem iphone", "von meinem ipad", "von meinem samsung",
		"envoyé de mon i", "enviado desde mi i", "inviato da i", "enviado do meu i", "verstuurd vanaf mijn i",
	}
	// Each of these opens a paragraph that a program or a company added.
	footerOpenings = []string{
		"you received this message because", "you are receiving this because", "to unsubscribe from this group",
		"to unsubscribe, e-mail", "to view this discussion", "please consider the environment",
		"this email has been checked for viruses", "this message has been scanned for",
		"registered in england", "registered office:", "sitz der gesellschaft",
	}
	// Under a rule, these mark the footer of a mailing list.
	listTerms = []string{"mailing list", "listinfo", "to unsubscribe", "sponsored by", "yahoo! groups", "do you yahoo"}

	bannerOpenings = []string{"CAUTION", "Caution", "WARNING", "Warning", "EXTERNAL", "External", "You don", "-----BEGIN PGP"}
	bannerTerms    = []string{
		"originated from outside", "originated outside", "from an external s", "from outside of the organi",
		"from outside the organi", "t often get email from", "pgp signed message",
	}
)

// withoutBanner drops the warning that a gateway puts above mail from outside,
// and the opening of a PGP signed text.
func withoutBanner(lines []string) []string {
	const maxLines = 4
	lines = trimBlank(lines)
	if len(lines) == 0 || !hasAnyPrefix(strings.TrimLeft(lines[0], " *["), bannerOpenings...) {
		return lines
	}
	end := slices.IndexFunc(lines, isBlank)
	if end > 0 && end <= maxLines && containsAny(fold(lines[:end]), bannerTerms...) {
		return lines[end:]
	}
	return lines
}

// withoutFooters drops legal notices and the footers of lists and programs
// from the end of a passage.
func withoutFooters(lines []string) []string {
	// Far more than any real message has; it keeps the work linear.
	const maxFooters = 12
	for range maxFooters {
		lines = trimBlank(lines)
		start := footerStart(lines)
		if start == len(lines) {
			break
		}
		lines = lines[:start]
	}
	return lines
}

// footerStart returns where the last footer starts, or len(lines).
func footerStart(lines []string) int {
	const maxListFooter, maxNotice = 10, 30 // lines
	const maxDeviceLine = 70                // bytes
	end := len(lines)
	if end == 0 {
		return end
	}
	last := strings.TrimSpace(lines[end-1])
	if isRule(last) && last != "-----END PGP SIGNATURE-----" || strings.HasPrefix(last, "http") && strings.Contains(last, "/listinfo/") {
		return end - 1
	}
	if len(last) <= maxDeviceLine && hasAnyPrefix(strings.ToLower(last), deviceLines...) && !strings.Contains(last, ",") {
		return end - 1
	}
	if i := slices.Index(lines, "-----BEGIN PGP SIGNATURE-----"); i >= 0 && isRule(last) {
		return i
	}
	for i := end - 2; i >= max(0, end-maxListFooter); i-- {
		if isRule(lines[i]) {
			if footer := fold(lines[i:]); containsAny(footer, listTerms...) && !containsAny(footer, firstPerson...) {
				return i
			}
			break
		}
	}

	start := end - 1 // of the last paragraph
	for start > 0 && end-start < maxNotice && !isBlank(lines[start-1]) && !isRule(lines[start-1]) {
		start--
	}
	paragraph := fold(lines[start:])
	if containsAny(paragraph, firstPerson...) {
		return end
	}
	if start > 0 && hasAnyPrefix(paragraph[1:], footerOpenings...) {
		return start
	}
	if !isLegalNotice(paragraph) {
		return end
	}
	// The notice may follow the sender's last line with no gap.
	for i := start; i < end; i++ {
		if line := fold(lines[i : i+1]); containsAny(line, selfReferences...) || containsAny(line, legalTerms...) {
			return i
		}
	}
	return start
}

func isLegalNotice(paragraph string) bool {
	const minLength, minTerms = 80, 2
	if len(paragraph) < minLength || strings.Contains(paragraph, "? ") ||
		!containsAny(paragraph, selfReferences...) || !containsAny(paragraph, legalParties...) {
		return false
	}
	terms := 0
	for _, term := range legalTerms {
		if strings.Contains(paragraph, term) {
			terms++
		}
	}
	return terms >= minTerms
}

// fold joins lines in lower case, with a space at both ends and between them.
func fold(lines []string) string {
	const maxLine = 4000 // a notice shows what it is long before that
	var out strings.Builder
	out.WriteByte(' ')
	for _, line := range lines {
		out.WriteString(strings.TrimSpace(line[:min(len(line), maxLine)]))
		out.WriteByte(' ')
	}
	return strings.ToLower(out.String())
}

// isRule reports whether a line is drawn, as "-----" is.
func isRule(line string) bool {
	const minLength = 5
	line = strings.TrimSpace(line)
	return len(line) >= minLength && strings.Trim(line[:minLength], "-_=*~") == "" &&
		strings.Trim(line[len(line)-minLength:], "-_=*~>") == ""
}

var closings = setOf(
	"regards", "best regards", "kind regards", "warm regards", "warmest regards", "with regards", "with kind regards",
	"best", "best wishes", "all the best", "sincerely", "yours sincerely", "sincerely yours", "yours faithfully", "yours truly",
	"cheers", "thanks", "thank you", "many thanks", "thanks again", "thanks in advance", "thanks and regards",
	"thanks & regards", "rgds", "br",
	"mit freundlichen grüßen", "mit freundlichen grüssen", "freundliche grüße", "freundliche grüsse", "viele grüße",
	"beste grüße", "liebe grüße", "grüße", "gruß", "mfg",
	"cordialement", "bien cordialement", "bien à vous", "salutations", "merci",
	"saludos", "un saludo", "saludos cordiales", "atentamente", "gracias",
	"cordiali saluti", "distinti saluti", "saluti", "grazie", "atenciosamente", "cumprimentos", "obrigado", "obrigada",
	"met vriendelijke groet", "met vriendelijke groeten", "groeten", "med vänliga hälsningar", "med vänlig hälsning",
	"med vennlig hilsen", "mvh", "üdvözlettel", "с уважением",
)

// withoutSignature drops the signature from the end of a passage: what follows
// the "-- " line, and a closing such as "Regards," with the name and address
// under it. A postscript stays.
func withoutSignature(lines []string) []string {
	const maxLines = 20 // that are not blank
	lines = trimBlank(lines)
	cut, end, seen, prose := len(lines), len(lines), 0, 0
	for i := len(lines) - 1; i >= 0 && seen <= maxLines; i-- {
		line := strings.TrimSpace(lines[i])
		switch {
		case line == "":
			continue
		// A bare "--" also parts pasted output, and then prose follows it.
		case strings.TrimSuffix(lines[i], "\r") == "-- " || line == "--" && prose <= 1:
			cut, prose = i, 0
		case i > 0 && prose == 0 && isClosing(line) && startsWithName(lines[i+1:min(cut, end)]):
			cut = i
		case cut == len(lines) && hasAnyPrefix(line, "PS:", "PS ", "P.S", "Ps:", "ps:", "p.s"):
			end, prose = i, 0
		case prose <= 1 && (isProse(line) || isPastedError(line)):
			prose++
		}
		seen++
	}
	if cut >= end {
		return lines
	}
	return append(lines[:cut:cut], lines[end:]...)
}

func isClosing(line string) bool {
	const maxLength = 32
	return len(line) <= maxLength && closings[strings.ToLower(strings.TrimRight(line, ",.! "))]
}

// startsWithName reports whether lines are empty or open with what could be a
// person's or a team's name.
func startsWithName(lines []string) bool {
	const maxWords = 5
	if lines = trimBlank(lines); len(lines) == 0 {
		return true
	}
	name := strings.TrimSpace(lines[0])
	words, lower := countWords(name)
	return words <= maxWords && (lower == 0 || words == 1 || lower == 1 && words > 2) && !endsWithColon(name)
}

// isProse tells a sentence from a line of a name, a job title or an address.
func isProse(line string) bool {
	_, lower := countWords(line)
	ends := strings.IndexByte(".?!", line[len(line)-1]) >= 0
	return lower >= 4 || lower >= 2 && ends || strings.HasSuffix(line, "。") || strings.HasSuffix(line, "？")
}

func isPastedError(line string) bool {
	return containsAny(line, "Error", "ERROR", "error:", "Exception", "Traceback")
}

// countWords counts the words of a line, and those made of lower-case letters.
func countWords(line string) (words, lower int) {
	for word := range strings.FieldsSeq(line) {
		words++
		word = strings.TrimRight(word, ",.?!")
		if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '\'' }) {
			lower++
		}
	}
	return words, lower
}
