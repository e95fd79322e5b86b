"""Who is asked about an item, and whose answer counts. Judged when they answer, not when they were asked."""

from bot.model.project import Project, Role
from bot.store.tables.approvals import Item
from bot.store.tables.projects import Cover, ProjectRow
from bot.store.transaction import Tx


class Authority:
    def __init__(self, tx: Tx) -> None:
        self._tx = tx
        self._deputies = {
            c.member: c.deputy for c in tx.find(Cover, Cover.since <= tx.now, Cover.until > tx.now)
        }
        self._projects: dict[str, Project] = {}

    def acting(self, project: Project, role: Role) -> list[str]:
        """The role's holders, with a deputy in place of one who is away."""
        holders = (member.email for member in project.holders(role))
        return list(dict.fromkeys(self._deputy(project, holder) or holder for holder in holders))

    def holds(self, project: Project, role: Role, address: str) -> bool:
        """One who is away keeps their role."""
        return address in self.acting(project, role) or any(m.email == address for m in project.holders(role))

    def asked(self, item: Item) -> list[str]:
        if not item.addressee:
            return self.acting(self._project(item), item.role)
        address = (item.project and self._deputy(self._project(item), item.addressee)) or item.addressee
        return [address] if self.may_approve(item, address) else []

    def may_approve(self, item: Item, address: str) -> bool:
        if not item.project:
            return address == item.addressee
        project = self._project(item)
        if not item.addressee:
            return self.holds(project, item.role, address)
        return address in (item.addressee, self._deputy(project, item.addressee)) and bool(
            project.member(address)
        )

    def may_stop(self, item: Item, address: str) -> bool:
        if self.may_approve(item, address):
            return True
        return bool(item.project) and self.holds(self._project(item), Role.APPROVER, address)

    def _deputy(self, project: Project, holder: str) -> str | None:
        deputy = self._deputies.get(holder)
        return deputy if deputy and project.member(deputy) else None

    def _project(self, item: Item) -> Project:
        key = item.project or ""
        if key not in self._projects:
            self._projects[key] = self._tx.one(ProjectRow, key).terms
        return self._projects[key]
