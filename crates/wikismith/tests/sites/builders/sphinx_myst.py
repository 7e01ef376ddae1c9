"""Writes a page in MyST."""

from functools import partial

from .sphinx_writer import Writer


class MystWriter(Writer):
    orphan = "---\norphan: true\n---"

    def label(self, name):
        return f"({name})=" + self.draw.choice(["\n", "\n", "\n\n"])

    def heading(self, text, level):
        return f"{'#' * level} {text}"

    def role(self, name, text):
        return f"{{{name}}}`{text}`"

    def directive(self, name, argument="", options=(), content=""):
        parts = filter(None, ["\n".join(options), content])
        lines = [f"```{{{name}}} {argument}".rstrip(), "\n\n".join(parts), "```"]
        return "\n".join(filter(None, lines))

    def footnote(self):
        marker = self.site.new_marker()
        self.site.expected.repeatable.add(marker)
        name = f"[^note-{len(self.page.definitions) + 1}]"
        self.page.definitions.append(f"{name}: {self.site.sentence(marker)}")
        return f"{name} (goto{marker})"

    def picture(self):
        if self.chance(0.5):
            return super().picture()
        marker, path = self.picture_file()
        return f"{self.site.sentence()} ![{marker}]({path})"

    def own_links(self, target, section):
        path = self.site.path_from(self.page, target.path)
        # A label that is a document's name too is ambiguous here.
        is_clear = section.label and section.label != target.title.lower()
        destinations = [f"#{section.label}"] if is_clear else []
        if section is target.sections[0]:
            destinations.append(path)
        elif target.path.endswith(".md"):
            destinations += [
                f"{'' if target is self.page else path}#{section.anchor}"
            ] * 2
        link = partial(self.site.markdown_link, self.page, f"goto{section.marker}")
        return [partial(link, destination) for destination in destinations]
