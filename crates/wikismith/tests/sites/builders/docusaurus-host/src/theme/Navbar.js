// Shows only the items of the page's own project, so that a dead one is blamed on no other.
import { useLocation } from "@docusaurus/router";
import useDocusaurusContext from "@docusaurus/useDocusaurusContext";
import NavbarItem from "@theme/NavbarItem";

export default function Navbar() {
  const { navbars } = useDocusaurusContext().siteConfig.customFields;
  const items = navbars[useLocation().pathname.split("/")[1]] ?? [];
  return (
    <header>
      {items.map((item) => (
        <NavbarItem key={item.label} {...item} />
      ))}
    </header>
  );
}
