from spritewise.evaluation.suites import select_games


def test_a_list_may_be_longer_than_any_file_name():
    assert [game.name for game in select_games(",".join(["vault", "quarry"] * 60))] == ["vault", "quarry"]
