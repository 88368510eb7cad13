"""Where wherry keeps things."""

from pathlib import Path
from typing import Self

import attrs
import platformdirs

from wherry.runtime import RunFolder, chosen_home, make_private


@attrs.frozen
class Folders:
    config: Path
    data: Path
    logs: Path
    run: RunFolder

    @classmethod
    def create(cls, run: RunFolder) -> Self:
        """Everything under `WHERRY_HOME` if that is set, and otherwise the platform's folders."""
        if home := chosen_home():
            folders = cls(Path(home), Path(home, "data"), Path(home, "logs"), run)
        else:
            platform = platformdirs.PlatformDirs("wherry", appauthor=False)
            folders = cls(
                platform.user_config_path, platform.user_data_path, platform.user_log_path, run
            )
        for folder in folders.all():
            make_private(folder)
        return folders

    def all(self) -> tuple[Path, ...]:
        return self.config, self.data, self.logs, Path(self.run.path)
