use super::*;

/// Sends 300 KB, lets `meddle` change the pieces, and says whether the same bytes arrived.
async fn carried(limit: u64, meddle: impl FnOnce(&mut Vec<FilePiece>)) -> Result<bool, Reason> {
    let folder = tempfile::tempdir().unwrap();
    let (from, to) = (folder.path().join("from"), folder.path().join("to"));
    let content: Vec<u8> = (0..300_000).map(|n| (n % 251) as u8).collect();
    fs_err::write(&from, &content).unwrap();
    let file = std::fs::File::open(from).unwrap();
    let mut pieces = send("曲.mp3".into(), file).try_collect().await.unwrap();
    meddle(&mut pieces);
    let mut pieces = stream::iter(pieces.into_iter().map(Ok));
    receive(&mut pieces, &to, limit).await.map_err(|fault| fault.reason())?;
    Ok(fs_err::read(to).unwrap() == content)
}

#[tokio::test]
async fn a_file_arrives_whole_or_is_refused() {
    let damaged = Err(Reason::TransferDamaged);
    assert_eq!(carried(u64::MAX, |_| {}).await, Ok(true));
    assert_eq!(carried(u64::MAX, |pieces| pieces.swap(1, 2)).await, damaged);
    assert_eq!(carried(u64::MAX, |pieces| pieces.truncate(2)).await, damaged);
    assert_eq!(carried(1000, |_| {}).await, Err(Reason::BadRequest));
    let climb = |pieces: &mut Vec<FilePiece>| pieces[0].piece = Some(Piece::Name("../x".into()));
    assert_eq!(carried(u64::MAX, climb).await, Err(Reason::BadName));
}

#[test]
fn only_a_bare_name_passes() {
    for name in ["", " ", ".", "..", ".hidden", "/etc/x", "a/b", "a\\b", "a\0", &"é".repeat(128)] {
        assert!(bare(name).is_err(), "{name:?}");
    }
    assert!(bare("夜の歌 (live).mp3").is_ok());
}
